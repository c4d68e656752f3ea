package dev.landfall.daemon.format.delimited;

import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.format.Limits;
import dev.landfall.daemon.format.grid.Grid;
import dev.landfall.daemon.format.text.ByteSearch;
import dev.landfall.daemon.format.text.TextWindow;
import java.util.BitSet;

/**
 * Cuts the records of a window into fields, which stay where they are. A record that reaches past
 * the window's edge is left whole for the next attempt, so no state has to survive a refill.
 */
final class Tokenizer {
  private final TextWindow text;
  private final Dialect dialect;
  private final Grid grid;
  private final FieldScanner scanner;
  private final boolean simple;
  private final byte delimiter;
  private final long delimiters;

  /** The first bytes of fields that need more than cutting out. */
  private final boolean[] special = new boolean[256];

  /** The rows of the grid that span lines. */
  private final BitSet multiline = new BitSet();

  private long ordinal;
  private boolean unterminated;

  Tokenizer(TextWindow text, Dialect dialect, Grid grid) {
    this.text = text;
    this.dialect = dialect;
    this.grid = grid;
    this.scanner = new FieldScanner(text, dialect, grid);
    this.simple = dialect.delimiter.length == 1 && dialect.escape.length == 0;
    this.delimiter = dialect.delimiter[0];
    this.delimiters = ByteSearch.pattern(delimiter);
    special[' '] = true;
    special['='] = dialect.unguards;
    special['\''] = dialect.unguards;
    if (dialect.opening.length > 0) {
      special[dialect.opening[0] & 0xff] = true;
    }
  }

  /** The caller clears it with the grid. */
  BitSet multiline() {
    return multiline;
  }

  /** Whether the last row ran to the end of the text. */
  boolean unterminated() {
    return unterminated;
  }

  /** Reads a record, a blank row or a comment; false if the window does not hold all of it. */
  boolean readRecord() {
    byte[] bytes = text.bytes();
    int start = text.skipMark(text.position());
    if (Dialect.isAt(dialect.comment, bytes, start)
        || (dialect.sequences && isEndOfCopy(bytes, start))) {
      return skipLine(start);
    }
    scanner.startRecord();
    int end = readFields(bytes, start);
    if (end - start > Limits.FIELD_BYTES) {
      checkFieldLengths();
    }
    if (!text.isSettled(end)) {
      grid.truncate(grid.rows());
      return false;
    }
    ordinal++;
    if (dialect.sequences ? end == start : isBlank()) {
      grid.truncate(grid.rows());
    } else {
      if (scanner.lineEnds() > 0) {
        multiline.set(grid.rows());
      }
      grid.endRow(text.line(), ordinal, start, end, scanner.defect());
      unterminated = end == text.limit();
    }
    text.movePast(end, scanner.lineEnds());
    return true;
  }

  private int readFields(byte[] bytes, int start) {
    int mostCells = grid.cells() + Limits.COLUMNS;
    int step = dialect.delimiter.length;
    for (int at = start; ; at += step) {
      at = simple ? readPlainFields(bytes, at, mostCells) : at;
      if (at < 0) {
        return ~at;
      }
      at = scanner.read(at);
      if (grid.cells() > mostCells) {
        dropSurplusField();
      }
      if (bytes[at] != delimiter) {
        return at;
      }
    }
  }

  /**
   * Takes common fields, which have no quote or space at their edges. Gives the start of the first
   * other one, or the complement of the record's end.
   */
  private int readPlainFields(byte[] bytes, int from, int mostCells) {
    int start = from;
    for (int block = from;
        grid.cells() + ByteSearch.BLOCK <= mostCells;
        block += ByteSearch.BLOCK) {
      long marks = ByteSearch.markOrControl(bytes, block, delimiters);
      for (; marks != 0; marks &= marks - 1) {
        int end = block + Long.numberOfTrailingZeros(marks);
        byte first = bytes[start];
        byte stop = bytes[end];
        if (special[first & 0xff]
            || (end > start && bytes[end - 1] == ' ')
            || (stop != delimiter && !TextWindow.isLineEnd(stop))) {
          return start;
        }
        grid.add(start, end, end == start ? Cells.NULL : Cells.TEXT);
        if (stop != delimiter) {
          return ~end;
        }
        start = end + 1;
      }
    }
    return start;
  }

  /** Spreadsheets may pad a row with thousands of separators, which are no columns. */
  private void dropSurplusField() {
    if (!grid.isEmpty(grid.cells() - 1)) {
      throw Limits.tooManyColumns(text.line());
    }
    grid.dropLastCell();
  }

  private void checkFieldLengths() {
    for (int cell = grid.firstCell(grid.rows()); cell < grid.cells(); cell++) {
      if (grid.end(cell) - grid.start(cell) > Limits.FIELD_BYTES) {
        throw Limits.fieldTooLong(text.line());
      }
    }
  }

  private boolean isBlank() {
    for (int cell = grid.firstCell(grid.rows()); cell < grid.cells(); cell++) {
      // A lone "" is a value; a row of them is a blank row, saved with quotes on every field.
      boolean quotedBlank = grid.cells() - grid.firstCell(grid.rows()) > 1 && grid.isEmpty(cell);
      if (grid.kind(cell) != Cells.NULL && !quotedBlank) {
        return false;
      }
    }
    return true;
  }

  private boolean isEndOfCopy(byte[] bytes, int start) {
    int dot = start + dialect.escape.length;
    return Dialect.isAt(dialect.escape, bytes, start)
        && bytes[dot] == '.'
        && TextWindow.isLineEnd(bytes[dot + 1]);
  }

  private boolean skipLine(int start) {
    int end = text.findLineEnd(start);
    if (!text.isSettled(end)) {
      return false;
    }
    ordinal++;
    text.movePast(end, 0);
    return true;
  }
}
