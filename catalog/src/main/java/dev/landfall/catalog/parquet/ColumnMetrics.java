package dev.landfall.catalog.parquet;

import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.types.Types;

/** What a file's metrics need to know of one column and cannot learn from the footer. */
interface ColumnMetrics {
  static ColumnMetrics of(Types.NestedField field) {
    return switch (field.type().typeId()) {
      case FLOAT, DOUBLE -> new FloatMetrics(field);
      case UUID -> new UuidMetrics(field);
      default -> rows -> Stream.empty();
    };
  }

  /** The column's metrics in a file of so many rows, or none if the footer has them right. */
  Stream<FieldMetrics<?>> metrics(long rows);
}
