package dev.landfall.daemon.format.table;

import dev.landfall.daemon.format.grid.Grid;
import java.util.Arrays;

/** Running sums of some columns, with both a point and a comma read as the decimal mark. */
final class Sums {
  /** Printed totals are often sums of unrounded figures. */
  private static final double TOLERANCE = 0.001;

  private static final byte[] MARKS = {'.', ','};

  private final int[] positions;
  private final double[][] overall;
  private final double[][] section;
  private long rows;

  Sums(int[] positions) {
    this.positions = positions;
    this.overall = new double[MARKS.length][positions.length];
    this.section = new double[MARKS.length][positions.length];
  }

  long rows() {
    return rows;
  }

  void add(Grid grid, int row) {
    rows++;
    for (int mark = 0; mark < MARKS.length; mark++) {
      for (int i = 0; i < positions.length; i++) {
        double number = number(grid, row, positions[i], MARKS[mark]);
        overall[mark][i] += number;
        section[mark][i] += number;
      }
    }
  }

  /** After a subtotal. */
  void startSection() {
    for (double[] sums : section) {
      Arrays.fill(sums, 0);
    }
  }

  /** Whether a number in this row is the sum of all rows, or of those since the last total. */
  boolean areIn(Grid grid, int row) {
    for (int mark = 0; mark < MARKS.length; mark++) {
      for (int i = 0; i < positions.length; i++) {
        double number = number(grid, row, positions[i], MARKS[mark]);
        if (isNear(number, overall[mark][i]) || isNear(number, section[mark][i])) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean isNear(double number, double sum) {
    return Math.abs(number - sum) < Math.abs(sum) * TOLERANCE;
  }

  /** Zero for anything but a number, which may have groups and a currency sign. */
  private static double number(Grid grid, int row, int position, byte decimalMark) {
    if (position >= grid.width(row)) {
      return 0;
    }
    int cell = grid.firstCell(row) + position;
    double digits = 0;
    double divisor = 1;
    boolean fraction = false;
    for (int at = grid.start(cell); at < grid.end(cell); at++) {
      byte value = grid.buffer()[at];
      if (value >= '0' && value <= '9') {
        digits = digits * 10 + (value - '0');
        divisor *= fraction ? 10 : 1;
      } else if (value == decimalMark && !fraction) {
        fraction = true;
      } else if ((value == '-' || value == '(') && digits == 0) {
        divisor = -divisor;
      } else if (value == decimalMark || value == '-' || value == '/' || value > '9') {
        return 0;
      }
    }
    return digits / divisor;
  }
}
