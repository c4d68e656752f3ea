package dev.landfall.catalog.parquet;

import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.types.Types;

/** What a file's metrics need to know of one column and cannot learn from the footer. */
interface Tally {
  static Tally of(Types.NestedField field) {
    return switch (field.type().typeId()) {
      case FLOAT, DOUBLE -> new FloatTally(field);
      case UUID -> new UuidTally(field);
      default -> rows -> Stream.empty();
    };
  }

  /** The column's metrics in a file of so many rows, or none if the footer has them right. */
  Stream<FieldMetrics<?>> metrics(long rows);
}
