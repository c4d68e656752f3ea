package dev.landfall.daemon.format.binary;

import dev.landfall.catalog.rows.RowBatch;
import java.util.List;
import java.util.Map;

/** The raw text of typed rows that come from no file. */
public final class TypedRecords {
  private TypedRecords() {}

  /** The named, leading columns of one row, as for a record of a binary file. */
  public static String json(List<String> names, RowBatch rows, int row) {
    return new TypedBatch(names, rows, 1, Map.of(), null).raw(row);
  }
}
