package dev.landfall.daemon.format.sheet;

import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.format.Limits;
import dev.landfall.daemon.format.RawReader;
import dev.landfall.daemon.format.grid.Arena;
import dev.landfall.daemon.format.grid.Grid;
import dev.landfall.daemon.format.table.RowSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of one sheet. A row's line is its number in the sheet. */
final class SheetRows implements RowSource {
  private static final int LETTERS = 26;

  private final XmlPart xml;
  private final CellReader cells;
  private final int skipRows;
  private final List<String> notices;
  private final List<String> unread;
  private final Grid grid = new Grid();
  private final Arena arena = new Arena();
  private long line;
  private boolean ended;

  SheetRows(
      XmlPart xml, CellReader cells, int skipRows, List<String> notices, List<String> unread) {
    this.unread = unread;
    this.xml = xml;
    this.cells = cells;
    this.skipRows = skipRows;
    this.notices = notices;
  }

  @Override
  public @Nullable Grid next() {
    grid.clear();
    arena.truncate(0);
    try {
      while (!ended && !grid.isFull() && arena.size() < RowBatch.TARGET_BYTES) {
        ended = !xml.nextWithin(0);
        if (!ended && xml.depth() == 3 && xml.is("row")) {
          readRow();
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    grid.setBuffer(arena.bytes());
    return grid.rows() == 0 ? null : grid;
  }

  private void readRow() throws IOException {
    int number = xml.number(xml.attribute("r"), 0);
    if (number != 0 && number <= line) {
      throw XmlPart.damaged("row " + number + " is out of order");
    }
    line = number == 0 ? line + 1 : number;
    if (line <= skipRows) {
      return;
    }
    int rowStart = arena.size();
    String defect = null;
    int position = -1;
    for (int own = xml.depth(); xml.nextWithin(own); ) {
      if (xml.is("c")) {
        String reference = xml.attribute("r");
        position = reference.isEmpty() ? position + 1 : positionOf(reference);
        CellReader.Cell cell = cells.read(xml);
        if (cell.kind() != Cells.NULL) {
          add(position, cell, rowStart);
        }
        if (cell.defect() != null) {
          defect = "column " + (position + 1) + ": " + cell.defect();
        }
      }
    }
    if (openWidth() > 0) {
      grid.endRow(line, line, Grid.NO_TEXT, Grid.NO_TEXT, defect);
    }
  }

  private void add(int position, CellReader.Cell cell, int rowStart) {
    ByteBuffer text = cell.text();
    if (position >= Limits.COLUMNS) {
      throw Limits.tooManyColumns(line);
    }
    if (position < openWidth()) {
      throw XmlPart.damaged("the cells of row " + line + " are out of order");
    }
    if (text.remaining() > Limits.FIELD_BYTES) {
      throw Limits.fieldTooLong(line);
    }
    if (arena.size() - rowStart + text.remaining() > Limits.ROW_BYTES) {
      throw Limits.rowTooLong(line);
    }
    while (openWidth() < position) {
      grid.add(0, 0, Cells.NULL);
    }
    int start = arena.allocate(text.remaining());
    text.get(text.position(), arena.bytes(), start, text.remaining());
    grid.add(start, arena.size(), cell.kind());
  }

  private int openWidth() {
    return grid.cells() - grid.firstCell(grid.rows());
  }

  /** Of a reference such as {@code AB12}, from 0. */
  private static int positionOf(String reference) {
    int column = 0;
    for (int i = 0; i < reference.length() && reference.charAt(i) >= 'A'; i++) {
      int letter = Character.toUpperCase(reference.charAt(i)) - 'A' + 1;
      column = Math.min(column * LETTERS + letter, Limits.COLUMNS + 1);
    }
    return column - 1;
  }

  @Override
  public boolean exhausted() {
    return ended;
  }

  @Override
  public boolean sparse() {
    return true;
  }

  @Override
  public RawReader.Facts facts() {
    List<String> all = new ArrayList<>(notices);
    if (cells.errors() > 0) {
      all.add("cells with an error such as #DIV/0! were read as that text: " + cells.errors());
    }
    return new RawReader.Facts(true, null, line, false, false, all, unread);
  }

  @Override
  public void close() {
    try (xml) {
      cells.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
