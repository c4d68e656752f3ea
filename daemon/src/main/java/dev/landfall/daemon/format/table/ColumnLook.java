package dev.landfall.daemon.format.table;

import dev.landfall.daemon.format.grid.Grid;

/** What the first cells of a column look like, totals rows aside. */
record ColumnLook(int rows, int values, int texts) {
  private static final int SAMPLE_ROWS = 100;

  static ColumnLook of(Grid grid, int firstRow, int position) {
    int rows = 0;
    int values = 0;
    int texts = 0;
    for (int row = firstRow; row < Math.min(grid.rows(), firstRow + SAMPLE_ROWS); row++) {
      if (TotalsLabel.of(grid, row) == TotalsLabel.NONE) {
        Look look = Look.of(grid, row, position);
        rows++;
        values += look == Look.VALUE ? 1 : 0;
        texts += look == Look.TEXT ? 1 : 0;
      }
    }
    return new ColumnLook(rows, values, texts);
  }

  boolean onlyValues() {
    return values > 0 && texts == 0;
  }

  boolean blankAtMostOnce() {
    return values + texts >= rows - 1;
  }

  boolean alwaysText() {
    return rows > 0 && texts == rows;
  }
}
