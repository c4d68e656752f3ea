package dev.landfall.daemon.format.table;

import dev.landfall.daemon.format.grid.Grid;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tells totals rows from data. A label is not enough, since Total is also a company: it must stand
 * in a column of values, or the row must add up, or it must close the table and lack its text.
 */
final class Totals {
  private static final int SUMMED_COLUMNS = 8;

  private final int width;
  private List<ColumnLook> looks = List.of();
  private @Nullable Sums sums;
  private boolean sumsLost;
  private int summedTo;

  Totals(int width, int firstDataRow) {
    this.width = width;
    this.summedTo = firstDataRow;
  }

  /** To be asked of the rows in their order. */
  boolean isTotals(Grid grid, int row) {
    TotalsLabel label = TotalsLabel.of(grid, row);
    if (width < 2
        || (label == TotalsLabel.NONE && row + 1 < grid.rows())
        || grid.indent(row) >= width) {
      return false;
    }
    if (label == TotalsLabel.NONE) {
      return isBareSum(grid, row);
    }
    Sums above = sumsAbove(grid, row);
    boolean totals = hasEvidence(grid, row, label, above);
    if (totals) {
      above.startSection();
      summedTo = row + 1;
    }
    return totals;
  }

  /** To be called before a grid is replaced by another. */
  void leave(Grid grid) {
    study(grid);
    // With a second column of text, its blank gives a total away, and the sums can be saved.
    sumsLost =
        looks.stream().filter(ColumnLook::alwaysText).count() > 1 || looks.get(0).onlyValues();
    sumsAbove(grid, grid.rows());
    summedTo = 0;
  }

  /**
   * A last row with no label: nothing but numbers, no first cell where all others have one, and it
   * adds up.
   */
  private boolean isBareSum(Grid grid, int row) {
    if (grid.indent(row) == 0 || Look.VALUE.countIn(grid, row) < Look.filled(grid, row)) {
      return false;
    }
    Sums above = sumsAbove(grid, row);
    int indent = grid.indent(row);
    return !sumsLost
        && above.rows() > 2
        && looks.subList(0, indent).stream().anyMatch(ColumnLook::blankAtMostOnce)
        && above.areIn(grid, row);
  }

  private boolean hasEvidence(Grid grid, int row, TotalsLabel label, Sums above) {
    boolean amongValues = looks.get(grid.indent(row)).onlyValues();
    if (amongValues && label == TotalsLabel.WHOLE) {
      return true;
    }
    if (Look.VALUE.countIn(grid, row) == 0) {
      return false;
    }
    boolean closes = closesTable(grid, row);
    if (Look.TEXT.countIn(grid, row) > 1) {
      // So much like data, it needs every sign.
      return label == TotalsLabel.WHOLE
          && closes
          && !sumsLost
          && above.rows() > 1
          && above.areIn(grid, row)
          && repeatsItsText(grid, row);
    }
    boolean addsUp = !sumsLost && (above.rows() > 1 || closes) && above.areIn(grid, row);
    return amongValues
        || addsUp
        || (label == TotalsLabel.WHOLE && (closes || sumsLost) && lacksText(grid, row));
  }

  /** Whether the text beside the label is that of the two rows above, as a currency is. */
  private static boolean repeatsItsText(Grid grid, int row) {
    for (int position = grid.indent(row) + 1; position < grid.width(row); position++) {
      for (int above = row - 2; above < row && Look.of(grid, row, position) == Look.TEXT; above++) {
        if (above < 0
            || position >= grid.width(above)
            || !grid.texts(above).get(position).equals(grid.texts(row).get(position))) {
          return false;
        }
      }
    }
    return true;
  }

  private boolean lacksText(Grid grid, int row) {
    for (int position = 0; position < width; position++) {
      if (looks.get(position).alwaysText() && Look.of(grid, row, position) == Look.BLANK) {
        return true;
      }
    }
    return false;
  }

  /** Whether at most a note or another total comes next. */
  private static boolean closesTable(Grid grid, int row) {
    return row + 1 == grid.rows()
        || Look.filled(grid, row + 1) == 1
        || TotalsLabel.of(grid, row + 1) != TotalsLabel.NONE;
  }

  private Sums sumsAbove(Grid grid, int row) {
    Sums running = study(grid);
    for (; summedTo < row && !sumsLost; summedTo++) {
      running.add(grid, summedTo);
    }
    return running;
  }

  /** Put off until needed, which in most small files is never. */
  private Sums study(Grid grid) {
    if (sums == null) {
      looks = IntStream.range(0, width).mapToObj(at -> ColumnLook.of(grid, summedTo, at)).toList();
      IntStream numeric = IntStream.range(0, width).filter(at -> looks.get(at).values() > 0);
      sums = new Sums(numeric.limit(SUMMED_COLUMNS).toArray());
    }
    return sums;
  }
}
