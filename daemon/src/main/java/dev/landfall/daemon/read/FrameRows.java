package dev.landfall.daemon.read;

import dev.landfall.catalog.merge.LogPosition;
import dev.landfall.catalog.rows.Operation;
import dev.landfall.catalog.rows.RowBatch;
import org.jspecify.annotations.Nullable;

/** Some of a frame's rows, as the sink sees them. */
final class FrameRows implements TypedRows {
  private final Frame frame;
  private final RowBatch values;
  private final int @Nullable [] rows;

  /** The rows are positions in the frame; null for all of them. */
  FrameRows(Frame frame, RowBatch values, int @Nullable [] rows) {
    this.frame = frame;
    this.values = values;
    this.rows = rows;
  }

  @Override
  public RowBatch values() {
    return values;
  }

  @Override
  public long line(int row) {
    return frame.line.applyAsLong(inFrame(row));
  }

  @Override
  public @Nullable LogPosition position(int row) {
    return frame.position(inFrame(row));
  }

  @Override
  public Operation operation(int row) {
    return frame.operations[inFrame(row)];
  }

  @Override
  public String raw(int row) {
    return frame.raw.apply(inFrame(row));
  }

  private int inFrame(int row) {
    return rows == null ? row : rows[row];
  }
}
