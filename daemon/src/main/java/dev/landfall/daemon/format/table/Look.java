package dev.landfall.daemon.format.table;

import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.format.grid.Grid;
import java.util.Locale;
import java.util.Set;

/** What a cell looks like at a glance. It tells headers and totals from data, and types nothing. */
enum Look {
  BLANK,
  /** A usual spelling of null. */
  MISSING,
  /** A number, date, time or truth value. */
  VALUE,
  TEXT;

  private static final Set<String> NULLS = Set.of("na", "n/a", "null", "\\n", "-", "nan", "#n/a");
  private static final String AMONG_DIGITS = "+-.,:/ %$()'";
  private static final String AFTER_DIGITS = "TZeE";

  /** Of the cell at this position, which may lie beyond the row's end. */
  static Look of(Grid grid, int row, int position) {
    int cell = grid.firstCell(row) + position;
    if (position >= grid.width(row) || grid.isEmpty(cell)) {
      return BLANK;
    }
    if ((grid.kind(cell) != Cells.TEXT && grid.kind(cell) != Cells.STRING)
        || isNumeric(grid, cell)) {
      return VALUE;
    }
    if (grid.end(cell) - grid.start(cell) > "false".length()) {
      return TEXT;
    }
    String word = grid.text(cell).toLowerCase(Locale.ROOT);
    if (word.equals("true") || word.equals("false")) {
      return VALUE;
    }
    return NULLS.contains(word) ? MISSING : TEXT;
  }

  /** How many cells of a row look like this; not meant for blanks, which go on for ever. */
  int countIn(Grid grid, int row) {
    int count = 0;
    for (int position = 0; position < grid.width(row); position++) {
      count += of(grid, row, position) == this ? 1 : 0;
    }
    return count;
  }

  static int filled(Grid grid, int row) {
    return grid.width(row) - BLANK.countIn(grid, row);
  }

  private static boolean isNumeric(Grid grid, int cell) {
    boolean digits = false;
    int at = grid.start(cell);
    while (at < grid.end(cell)) {
      byte value = grid.buffer()[at];
      int sign = signLength(grid.buffer(), at);
      if (value >= '0' && value <= '9') {
        digits = true;
      } else if (sign == 0
          && AMONG_DIGITS.indexOf(value) < 0
          && !(digits && AFTER_DIGITS.indexOf(value) >= 0)) {
        return false;
      }
      at += Math.max(1, sign);
    }
    return digits;
  }

  /** The length of a currency sign or a special space that starts here, else 0. */
  private static int signLength(byte[] bytes, int at) {
    return bytes[at] == (byte) 0xc2 ? 2 : bytes[at] == (byte) 0xe2 ? 3 : 0;
  }
}
