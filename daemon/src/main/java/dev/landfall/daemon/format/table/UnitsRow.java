package dev.landfall.daemon.format.table;

import dev.landfall.daemon.format.grid.Grid;
import java.util.ArrayList;
import java.util.Currency;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Knows a row of units below the header: it has words wherever its columns have values. */
final class UnitsRow {
  private static final int LONGEST = 200;
  private static final int FEW_ROWS = 2;
  private static final Pattern BRACKETED = Pattern.compile("[(\\[].*[)\\]]");
  private static final Pattern SYMBOL =
      Pattern.compile("\\S{1,3}|\\S*[/%°²³^$€£]\\S*|[(\\[].*[)\\]]");

  /** Tells units from the sizes, grades and initials that a row of data may have. */
  private static final Pattern UNIT =
      Pattern.compile(
          "[kcdmnµμuhMGT]?(?:[gmlsJNVAW]|Pa|Hz|Wh|mol|bar|cal)[23]?|[kKMGT]i?B|[hKt]|ml|mL|min|sec|ms|ha|ft|lbs?|oz|mph|rpm|psi"
              + "|pcs|pp[mb]|dB|deg[CF]?|[кмс]?[гмлт]|шт|(?i:(?:kilo|centi|milli)?(?:gram|met|lit)(?:er|re)?s?)"
              + "|seconds|minutes|hours|days|years|percent|\\S*[%°²³^\\p{Sc}]\\S*|\\S+/(?:[hsl]|kg|m[23]?|min)");

  private static final Pattern LABEL =
      Pattern.compile("(?iu)(?:unit(?:s|[eéà]s?)?|unidade?s?|einheit(?:en)?|単位|单位):?");

  private UnitsRow() {}

  /**
   * Null if the row is data. A cell that repeats the header's counts as blank, as where the two are
   * merged.
   */
  static @Nullable RowVerdict judge(Grid grid, int row, List<String> header) {
    if (row + 1 >= grid.rows() || CellKind.VALUE.countIn(grid, row) > 0) {
      return null;
    }
    List<String> cells = grid.texts(row);
    List<String> units = new ArrayList<>();
    boolean hasOwnText = false;
    boolean labelled = false;
    boolean lacksCell = false;
    for (int position = 0; position < header.size(); position++) {
      ColumnKinds column = ColumnKinds.of(grid, row + 1, position);
      boolean text =
          CellKind.of(grid, row, position) == CellKind.TEXT
              && !cells.get(position).equals(header.get(position));
      if (text && column.hasValues()) {
        units.add(cells.get(position));
      } else {
        hasOwnText |= text;
        labelled |= text && LABEL.matcher(cells.get(position)).matches();
        lacksCell |= !text && column.isUsuallyFilled() && position == grid.indent(row + 1);
      }
    }
    if (units.isEmpty() || units.stream().anyMatch(unit -> unit.length() > LONGEST)) {
      return null;
    }
    boolean symbols = units.stream().allMatch(unit -> SYMBOL.matcher(unit).matches());
    boolean several = units.stream().distinct().count() > 1;
    long known = units.stream().filter(UnitsRow::isUnit).count();
    // One letter is as often a grade or an initial.
    boolean sure = units.stream().anyMatch(unit -> unit.length() > 1 && isUnit(unit));
    boolean standsOut = known > 0 || grid.rows() - row > FEW_ROWS + 1;
    if (header.size() == 1) {
      return sure ? RowVerdict.UNITS : null;
    }
    if (units.stream().allMatch(unit -> BRACKETED.matcher(unit).matches())
        || (labelled && (known > 0 || units.size() > 1))
        || (sure && units.size() > 1 && known == units.size())
        || (lacksCell && !hasOwnText)
        || (several && symbols && sure)
        || (!hasOwnText && standsOut && (several || (symbols && units.size() > 1)))) {
      return RowVerdict.UNITS;
    }
    return several || (units.size() > 1 && symbols) || (lacksCell && symbols)
        ? RowVerdict.MAYBE_UNITS
        : null;
  }

  private static boolean isUnit(String text) {
    return UNIT.matcher(text).matches()
        || (text.length() == 3
            && Currency.getAvailableCurrencies().stream()
                .anyMatch(currency -> currency.getCurrencyCode().equals(text)));
  }
}
