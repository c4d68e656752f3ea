package dev.landfall.daemon.read;

import dev.landfall.catalog.rows.Operation;
import dev.landfall.daemon.cdc.OperationColumn;
import dev.landfall.daemon.format.RawReader;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Marks the deletes ahead of a transform, which still gets to see the operation column. */
final class PeekedFrames implements Frames {
  private final Frames source;
  private final @Nullable OperationColumn operation;

  PeekedFrames(Frames source, @Nullable OperationColumn operation) {
    this.source = source;
    this.operation = operation;
  }

  @Override
  public @Nullable Frame next() {
    Frame frame = source.next();
    int position = frame == null || operation == null ? -1 : operation.position(frame.names);
    if (frame != null && operation != null && position >= 0) {
      for (int row = 0; row < frame.size; row++) {
        frame.operations[row] =
            Objects.requireNonNullElse(
                operation.read(frame.columns.get(position), row), Operation.WRITE);
      }
    }
    return frame;
  }

  @Override
  public RawReader.Facts facts() {
    return source.facts();
  }

  @Override
  public void close() {
    source.close();
  }
}
