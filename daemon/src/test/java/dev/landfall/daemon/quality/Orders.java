package dev.landfall.daemon.quality;

import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.RowBatch;
import java.util.List;
import org.apache.iceberg.types.Types;

/** Rows of an id, counted from 0, and a quantity as text. */
final class Orders {
  static final List<Types.NestedField> FIELDS =
      List.of(
          Types.NestedField.optional(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "qty", Types.StringType.get()));

  private Orders() {}

  static RowBatch of(String... quantities) {
    List<Column> columns = RowBatch.emptyColumns(FIELDS, quantities.length);
    for (int row = 0; row < quantities.length; row++) {
      columns.get(0).add(row);
      columns.get(1).add(quantities[row]);
    }
    return RowBatch.of(columns);
  }
}
