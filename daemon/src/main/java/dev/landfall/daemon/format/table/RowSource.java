package dev.landfall.daemon.format.table;

import dev.landfall.daemon.format.RawReader;
import dev.landfall.daemon.format.grid.Grid;
import java.io.Closeable;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a text or a sheet, without blank ones and those that {@code skip-rows} leaves out.
 */
public interface RowSource extends Closeable {
  /** One or more further rows, valid until the next call; null after the last. */
  @Nullable Grid next();

  /** Whether it is known that no rows follow those last given. */
  boolean exhausted();

  /** Whether rows end at their last value, as in a sheet, so that their width says nothing. */
  boolean sparse();

  /**
   * How many columns the merged cell spans that starts at this position of a line; 0 if none does.
   */
  default int mergedWidth(long line, int position) {
    return 0;
  }

  /** As for the reader, but {@code cutOff} says only that the last row has no line end. */
  RawReader.Facts facts();

  @Override
  void close();
}
