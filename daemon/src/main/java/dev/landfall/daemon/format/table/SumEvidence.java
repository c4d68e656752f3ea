package dev.landfall.daemon.format.table;

import dev.landfall.daemon.format.grid.Grid;
import dev.landfall.daemon.format.table.RowSums.Kept;
import dev.landfall.daemon.format.table.RowSums.Stretch;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What speaks for one row being the total of a stretch of others. Evidence is counted in bits: each
 * halves the odds that a row of data looks so by chance.
 *
 * @param bits those of its numbers and its label, without those of its odd cells
 * @param addends how many numbers its best sum has
 * @param marked whether a label, or an echo of its group's name, sets it apart
 */
record SumEvidence(Kept row, double bits, long addends, boolean marked) {
  private static final double WHOLE_LABEL = 12;
  private static final double PART_LABEL = 9;
  private static final double ECHO = 4;
  private static final double MOST_FOR_SIZE = 8;
  private static final double BLANK_ROW_BETWEEN = 3;
  private static final double SAME_SHARE = 0.005;

  /** A sum of rounded figures must be at least this unlikely to count at all. */
  private static final double LEAST_IF_ROUNDED = 6;

  // What a cell costs that a total should not have.
  private static final double RATIO = 3;
  private static final double OWN_VALUE_IF_ODD = 4;
  private static final double OWN_VALUE = 11;
  private static final double OWN_TEXT_IF_ODD = 6;
  private static final double OWN_TEXT = 16;

  /** Null if the row is no such total. The neighbour is the nearest row of the stretch. */
  static @Nullable SumEvidence of(RowSums sums, Kept row, Stretch stretch, Kept neighbour) {
    List<NumericColumn> measures = sums.shape.measures;
    double[] bits = new double[measures.size()];
    int best = -1;
    for (int i = 0; i < bits.length; i++) {
      bits[i] = sumBits(measures.get(i), row.numbers()[i], stretch, i, sums.all());
      best = bits[i] >= 0 && (best < 0 || bits[i] > bits[best]) ? i : best;
    }
    return best < 0 ? null : new Weighing(sums, row, stretch, neighbour).weigh(bits, best);
  }

  /** Negative unless the number is the sum. */
  private static double sumBits(
      NumericColumn measure, double number, Stretch stretch, int i, Stretch all) {
    if (!(Math.abs(number) > 0) || stretch.addends(i) == 0) {
      return -1;
    }
    double gap = Math.abs(number - stretch.sum(i));
    double noise = stretch.magnitude(i) * 1e-12 + all.magnitude(i) * 1e-13;
    if (gap <= noise) {
      long grain = Math.max(1, NumericColumn.commonGrain(measure.grain(), number));
      return Math.max(0, log2(Math.abs(number) * NumericColumn.GRAINS / (double) grain));
    }
    // Printed totals are often sums of unrounded figures.
    double slack =
        measure.step() * Math.min(stretch.addends(i) / 2, 1 + Math.sqrt(stretch.addends(i)))
            + noise;
    double bits = gap <= slack ? log2(Math.abs(number) / (2 * slack + measure.step())) : -1;
    return bits >= LEAST_IF_ROUNDED ? bits : -1;
  }

  static double log2(double value) {
    return Math.log(value) / Math.log(2);
  }

  /**
   * Goes through the cells that are not sums. A row with an id, a date or texts of its own is data.
   */
  private static final class Weighing {
    private final RowSums sums;
    private final Grid grid;
    private final Kept row;
    private final Stretch stretch;
    private final Kept neighbour;
    private final Set<String> ownTexts = new HashSet<>();
    private int ownValues;
    private int ratios;
    private int sumsApart;
    private boolean amongValues;
    private boolean echoes;

    Weighing(RowSums sums, Kept row, Stretch stretch, Kept neighbour) {
      this.sums = sums;
      this.grid = sums.grid();
      this.row = row;
      this.stretch = stretch;
      this.neighbour = neighbour;
    }

    @Nullable SumEvidence weigh(double[] bits, int best) {
      double arithmetic = 0;
      List<Double> shares = new ArrayList<>();
      List<NumericColumn> measures = sums.shape.measures;
      for (int position = 0, i = 0;
          position < Math.min(grid.width(row.row()), sums.shape.columns.size());
          position++) {
        boolean measured = i < measures.size() && measures.get(i).position() == position;
        CellKind look = CellKind.of(grid, row.row(), position);
        if (measured && bits[i] >= 0 && !continuesCount(i)) {
          // Columns in proportion, as net and gross are, say no more than one of them.
          double share = share(i);
          boolean known = shares.stream().anyMatch(other -> Math.abs(other - share) < SAME_SHARE);
          arithmetic += known ? 0 : bits[i] + sizeBits(i);
          sumsApart += known ? 0 : 1;
          shares.add(share);
        } else if (measured && look == CellKind.VALUE && !Double.isNaN(row.numbers()[i])) {
          weighNumber(i);
        } else if (look == CellKind.TEXT
            || (look == CellKind.VALUE
                && (measured || i < measures.size() || !isNumber(position)))) {
          weighCell(position, look);
        }
        i += measured ? 1 : 0;
      }
      return shares.isEmpty()
          ? null
          : conclude(
              arithmetic,
              best,
              shares.stream().anyMatch(share -> Math.abs(share - 0.5) >= SAME_SHARE));
    }

    private @Nullable SumEvidence conclude(double arithmetic, int best, boolean uneven) {
      boolean odd = row.odd() != 0;
      TotalsLabel label = ownTexts.isEmpty() ? TotalsLabel.NONE : TotalsLabel.of(grid, row.row());
      boolean named = label != TotalsLabel.NONE || amongValues;
      // "All regions" beside "All items" is one label, where several columns add up.
      int furtherTexts =
          sumsApart > 1 && stretch.addends(best) > 2 && ownValues == 0 && ownTexts.size() == 2
              ? 0
              : Math.max(0, ownTexts.size() - 1);
      long addends = (long) stretch.addends(best);
      if (!named && (ownValues > 0 || furtherTexts > 0)) {
        return null;
      }
      // A row just like the others needs a name of its own, and must not merely double the one
      // before.

      if (!named && !odd && !echoes && (ownTexts.isEmpty() || addends < 2 || !uneven)) {
        return null;
      }
      double forLabel =
          label == TotalsLabel.WHOLE ? WHOLE_LABEL : label == TotalsLabel.PART ? PART_LABEL : 0;
      double against =
          ratios * RATIO
              + (odd
                  ? ownValues * OWN_VALUE_IF_ODD + furtherTexts * OWN_TEXT_IF_ODD
                  : ownValues * OWN_VALUE + furtherTexts * OWN_TEXT);
      return new SumEvidence(
          row,
          arithmetic
              + forLabel
              + (echoes ? ECHO : 0)
              + (isApart() ? BLANK_ROW_BETWEEN : 0)
              - against,
          addends,
          label != TotalsLabel.NONE || echoes);
    }

    private double share(int i) {
      return Double.isNaN(neighbour.numbers()[i]) ? 0 : neighbour.numbers()[i] / row.numbers()[i];
    }

    /** Whether a blank row sets it off from its neighbour, and none that from the next. */
    private boolean isApart() {
      int beyond = neighbour.row() + Integer.signum(neighbour.row() - row.row());
      return Math.abs(row.row() - neighbour.row()) == 1
          && Math.abs(row.ordinal() - neighbour.ordinal()) > 1
          && beyond >= 0
          && beyond < grid.rows()
          && Math.abs(grid.ordinal(beyond) - neighbour.ordinal()) == 1;
    }

    /** A row of data is seldom many times as large as the others. */
    private double sizeBits(int i) {
      double times = Math.abs(stretch.sum(i)) * stretch.addends(i) / stretch.magnitude(i);
      return times > 1 ? Math.min(MOST_FOR_SIZE, 2 * log2(times)) : 0;
    }

    /** As the id 3 does below 1 and 2, unless a label has come before it. */
    private boolean continuesCount(int i) {
      return sums.shape.measures.get(i).counts()
          && Math.abs(row.numbers()[i] - neighbour.numbers()[i]) == 1
          && (ownTexts.isEmpty() || TotalsLabel.of(grid, row.row()) != TotalsLabel.WHOLE);
    }

    /** A total may also repeat its group's number, count its rows or give their mean. */
    private void weighNumber(int i) {
      double number = row.numbers()[i];
      NumericColumn measure = sums.shape.measures.get(i);
      boolean mean =
          Math.abs(number - stretch.sum(i) / (double) stretch.rows()) <= measure.step() / 2
              && !measure.counts();
      if (number == neighbour.numbers()[i]
          || number == (double) stretch.rows()
          || mean
          || (number == 0 && stretch.sum(i) == 0)) {
        return;
      }
      if (measure.step() < 1
          || number != Math.rint(number)
          || text(row, measure.position()).contains("%")) {
        ratios++;
      } else {
        ownValues++;
      }
    }

    private void weighCell(int position, CellKind look) {
      String text = text(row, position);
      String beside = text(neighbour, position);
      if (text.equals(beside)) {
        return;
      }
      if (look == CellKind.VALUE) {
        ownValues++;
        return;
      }
      ownTexts.add(text);
      amongValues |= sums.shape.columns.get(position).hasValues() && !ClosingLines.isCode(text);
      echoes |=
          beside.length() > 1 && (text.startsWith(beside + " ") || text.endsWith(" " + beside));
    }

    /** Of a column beyond those that are added up. */
    private boolean isNumber(int position) {
      return !Double.isNaN(
          new NumericColumn(position, (byte) 0, 1, 0, false, false).in(grid, row.row()));
    }

    private String text(Kept kept, int position) {
      return position < grid.width(kept.row())
          ? grid.text(grid.firstCell(kept.row()) + position)
          : "";
    }
  }
}
