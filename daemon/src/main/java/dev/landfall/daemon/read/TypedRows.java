package dev.landfall.daemon.read;

import dev.landfall.catalog.merge.LogPosition;
import dev.landfall.catalog.rows.Operation;
import dev.landfall.catalog.rows.RowBatch;
import org.jspecify.annotations.Nullable;

/**
 * Some rows in the columns of the {@link ReadSchema}, in order. Only {@link #values} outlives the
 * call that hands them over.
 */
public interface TypedRows {
  /**
   * Cells are absent only where the stored value is to be kept: under {@code partial-updates}, and
   * for Debezium's placeholder.
   */
  RowBatch values();

  long line(int row);

  /** Where the row stands in its feed's log, if that is known. */
  @Nullable LogPosition position(int row);

  Operation operation(int row);

  /** The record as the file has it. */
  String raw(int row);
}
