package dev.landfall.daemon.format.table;

import dev.landfall.daemon.format.grid.Grid;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Knows a row of units below the header: it has words wherever its columns have values. */
final class UnitsRow {
  private static final int LONGEST = 200;
  private static final Pattern BRACKETED = Pattern.compile("[(\\[].*[)\\]]");
  private static final Pattern SYMBOL =
      Pattern.compile("\\S{1,3}|\\S*[/%°²³^$€£]\\S*|[(\\[].*[)\\]]");

  private UnitsRow() {}

  /**
   * Null if the row is data. A cell that repeats the header's counts as blank, as where the two are
   * merged.
   */
  static @Nullable Verdict judge(Grid grid, int row, List<String> header) {
    if (row + 1 >= grid.rows() || Look.VALUE.countIn(grid, row) > 0) {
      return null;
    }
    List<String> cells = grid.texts(row);
    List<String> units = new ArrayList<>();
    boolean hasOwnText = false;
    boolean lacksCell = false;
    for (int position = 0; position < header.size(); position++) {
      ColumnLook column = ColumnLook.of(grid, row + 1, position);
      boolean text =
          Look.of(grid, row, position) == Look.TEXT
              && !cells.get(position).equals(header.get(position));
      if (text && column.hasValues()) {
        units.add(cells.get(position));
      } else {
        hasOwnText |= text;
        lacksCell |= !text && column.isUsuallyFilled() && position == grid.indent(row + 1);
      }
    }
    if (units.isEmpty() || units.stream().anyMatch(unit -> unit.length() > LONGEST)) {
      return null;
    }
    boolean symbols = units.stream().allMatch(unit -> SYMBOL.matcher(unit).matches());
    boolean several = units.stream().distinct().count() > 1;
    if (units.stream().allMatch(unit -> BRACKETED.matcher(unit).matches())
        || (lacksCell && !hasOwnText)
        || (several && symbols && !units.stream().allMatch(unit -> unit.matches("[a-z]{3}")))
        || (!hasOwnText && (several || (symbols && units.size() > 1)))) {
      return Verdict.UNITS;
    }
    return several || (units.size() > 1 && symbols) || (lacksCell && symbols)
        ? Verdict.MAYBE_UNITS
        : null;
  }
}
