package dev.landfall.daemon.format.table;

import dev.landfall.daemon.format.grid.Grid;

/** What the first cells of a column look like. */
record ColumnKinds(int rows, int values, int texts, int blanks, boolean startsWithValue) {
  static final int SAMPLE_ROWS = 48;

  static ColumnKinds of(Grid grid, int firstRow, int position) {
    int rows = Math.max(0, Math.min(grid.rows() - firstRow, SAMPLE_ROWS));
    int values = 0;
    int texts = 0;
    for (int row = firstRow; row < firstRow + rows; row++) {
      CellKind look = CellKind.of(grid, row, position);
      values += look == CellKind.VALUE ? 1 : 0;
      texts += look == CellKind.TEXT ? 1 : 0;
    }
    boolean starts = rows > 0 && CellKind.of(grid, firstRow, position) == CellKind.VALUE;
    return new ColumnKinds(rows, values, texts, rows - values - texts, starts);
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
