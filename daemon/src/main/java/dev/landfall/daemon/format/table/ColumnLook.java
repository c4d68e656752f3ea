package dev.landfall.daemon.format.table;

import dev.landfall.daemon.format.grid.Grid;

/** What the first cells of a column look like. */
record ColumnLook(int rows, int values, int texts, int blanks, boolean startsWithValue) {
  static final int SAMPLE_ROWS = 48;

  static ColumnLook of(Grid grid, int firstRow, int position) {
    int rows = Math.max(0, Math.min(grid.rows() - firstRow, SAMPLE_ROWS));
    int values = 0;
    int texts = 0;
    for (int row = firstRow; row < firstRow + rows; row++) {
      Look look = Look.of(grid, row, position);
      values += look == Look.VALUE ? 1 : 0;
      texts += look == Look.TEXT ? 1 : 0;
    }
    boolean starts = rows > 0 && Look.of(grid, firstRow, position) == Look.VALUE;
    return new ColumnLook(rows, values, texts, rows - values - texts, starts);
  }

  /** Labels of totals, and closing lines, may stand among them. */
  boolean hasValues() {
    return values > texts || (values == texts && startsWithValue);
  }

  /** Subtotals may be every other row, and a few closing lines as many as the rest. */
  boolean isUsuallyFilled() {
    return rows > 0 && blanks * 3 <= rows * 2;
  }

  /** Whether a cell breaks the column's pattern. */
  boolean hasOddCell() {
    return (hasValues() && texts > 0) || (isUsuallyFilled() && blanks > 0);
  }

  boolean isNearlyAlwaysFilled() {
    return rows > 0 && blanks * 10 <= rows;
  }
}
