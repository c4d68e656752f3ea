package dev.landfall.daemon.format.table;

import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.Limits;
import dev.landfall.daemon.format.RawReader;
import dev.landfall.daemon.format.grid.Arena;
import dev.landfall.daemon.format.grid.Grid;
import org.jspecify.annotations.Nullable;

/**
 * Leaves out the last rows. Blank rows within the footer count and those after it do not, which is
 * how a person counts who looks at the file.
 */
final class WithoutFooter implements RowSource {
  private final RowSource source;
  private final int footerRows;
  private Grid held = new Grid();
  private Arena heldBytes = new Arena();
  private Grid given = new Grid();
  private Arena givenBytes = new Arena();

  WithoutFooter(RowSource source, int footerRows) {
    this.source = source;
    this.footerRows = footerRows;
  }

  @Override
  public @Nullable Grid next() {
    for (Grid read = source.next(); read != null; read = source.next()) {
      for (int row = 0; row < read.rows(); row++) {
        held.copyRow(read, row, heldBytes);
      }
      long lastOfData = held.ordinal(held.rows() - 1) - footerRows;
      int data = 0;
      while (held.ordinal(data) <= lastOfData) {
        data++;
      }
      if (data > 0) {
        return release(data);
      }
      if (heldBytes.size() + 9L * held.cells() > Limits.ROW_BYTES) {
        throw new BadFileException("the footer is larger than 32 MB; lower format.skip-footer");
      }
    }
    return null;
  }

  private Grid release(int rows) {
    Grid released = held;
    Arena releasedBytes = heldBytes;
    held = given;
    heldBytes = givenBytes;
    given = released;
    givenBytes = releasedBytes;
    held.clear();
    heldBytes.truncate(0);
    for (int row = rows; row < released.rows(); row++) {
      held.copyRow(released, row, heldBytes);
    }
    released.truncate(rows);
    return released;
  }

  @Override
  public boolean exhausted() {
    return source.exhausted();
  }

  @Override
  public int mergedWidth(long line, int position) {
    return source.mergedWidth(line, position);
  }

  @Override
  public boolean sparse() {
    return source.sparse();
  }

  @Override
  public RawReader.Facts facts() {
    return source.facts().withEnd(false, false);
  }

  @Override
  public void close() {
    source.close();
  }
}
