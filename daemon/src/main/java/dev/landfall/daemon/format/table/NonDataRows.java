package dev.landfall.daemon.format.table;

import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.grid.Grid;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Finds the totals and closing lines of a table. A clean file pays for its first rows and a glance
 * at each other one. Only a row that stands out has all rows added up, in a pass of their own if
 * they take more than one grid.
 */
final class NonDataRows {
  private static final int EDGE_ROWS = 3;

  private final TableShape shape;
  private final Supplier<RowSource> again;
  private final RepeatedHeader repeatedHeader;
  private final long firstOrdinal;
  private Map<Long, Verdict> verdicts = Map.of();
  private boolean settled;

  /** The supplier opens the same rows once more. */
  NonDataRows(
      Grid first,
      int firstRow,
      int width,
      RepeatedHeader repeatedHeader,
      Supplier<RowSource> again) {
    this.shape = new TableShape(first, firstRow, width);
    this.again = again;
    this.repeatedHeader = repeatedHeader;
    this.firstOrdinal = first.ordinal(firstRow);
  }

  /** By the ordinals of the rows. */
  Map<Long, Verdict> verdicts() {
    return verdicts;
  }

  /**
   * To be called with each grid, and the first of its rows that may be data, before any of them is
   * used.
   */
  void inspect(Grid grid, int from, boolean last) {
    boolean first = grid.ordinal(from) == firstOrdinal;
    boolean small = first && last && grid.rows() - from <= TableShape.NEIGHBOURS;
    if (settled
        || !(small || (first && startsWithTotals(grid, from)) || hasSuspect(grid, from, last))) {
      return;
    }
    settled = true;
    RowSums sums = first && last ? sumsOf(grid, from, grid.rows()) : sumsOfAll();
    verdicts = new HashMap<>();
    for (RowSums.Kept total : Totals.find(sums)) {
      if (total.ordinal() < grid.ordinal(from)) {
        throw new BadFileException(
            "line "
                + total.line()
                + " is a subtotal, which only the end of the file shows; remove the subtotals, or set format.pass-over: false if they are data");
      }
      verdicts.put(total.ordinal(), Verdict.TOTAL);
    }
    ClosingLines.judge(sums, verdicts);
  }

  private RowSums sumsOf(Grid grid, int from, int to) {
    RowSums sums = new RowSums(shape);
    sums.addWhole(grid, from, to, row -> !repeatedHeader.matches(grid, row));
    return sums;
  }

  private RowSums sumsOfAll() {
    RowSums sums = new RowSums(shape);
    try (RowSource source = again.get()) {
      for (Grid next = source.next(); next != null; next = source.next()) {
        Grid grid = next;
        sums.addPart(
            grid,
            0,
            row -> grid.ordinal(row) >= firstOrdinal && !repeatedHeader.matches(grid, row));
      }
    }
    return sums;
  }

  /** Whether the first row may be the total of those below it, or subtotals come soon after. */
  private boolean startsWithTotals(Grid grid, int from) {
    if (shape.measures.isEmpty()) {
      return false;
    }
    boolean odd = shape.oddities(grid, from) != 0;
    return shape.outweighs(grid, from, 1, TableShape.NEIGHBOURS) > 0
        || (odd
            && (isSigned() || shape.outweighs(grid, from, 1, 2) * 2 > shape.numbers(grid, from)))
        || TotalsLabel.of(grid, from) != TotalsLabel.NONE
        || Totals.mayRecur(sumsOf(grid, from, Math.min(grid.rows(), from + TableShape.NEIGHBOURS)));
  }

  private boolean hasSuspect(Grid grid, int from, boolean last) {
    int edge = grid.rows() - EDGE_ROWS;
    for (int row = from; row < grid.rows(); row++) {
      boolean standsOut = shape.standsOut(grid, row);
      if ((standsOut || row >= edge)
          && isSuspect(grid, row, from, standsOut, last && row >= edge)) {
        return true;
      }
    }
    return false;
  }

  private boolean isSuspect(Grid grid, int row, int from, boolean standsOut, boolean atEnd) {
    // Near the top of a grid, there are too few rows above to weigh against.
    boolean heavy =
        shape.outweighs(grid, row, -1, Math.min(row - from, TableShape.NEIGHBOURS)) > 0
            && (row - from >= TableShape.NEIGHBOURS / 4
                || shape.outweighs(grid, row, 1, TableShape.NEIGHBOURS / 4) > 0);
    if (heavy || (atEnd && standsOut && isSigned())) {
      return !repeatedHeader.matches(grid, row);
    }
    boolean nearEnd = row >= grid.rows() - EDGE_ROWS;
    boolean note =
        (nearEnd || shape.columns.get(0).hasValues())
            && ClosingLines.mayBe(shape, grid, row)
            && shape.oddities(grid, row) != 0;
    return (note || (nearEnd && TotalsLabel.of(grid, row) != TotalsLabel.NONE))
        && !repeatedHeader.matches(grid, row);
  }

  /** Where numbers cancel out, their sum need not be large. */
  private boolean isSigned() {
    return shape.measures.stream().anyMatch(Measure::signed);
  }
}
