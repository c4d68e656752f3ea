package dev.landfall.daemon.format.table;

import dev.landfall.daemon.format.grid.Grid;
import java.util.regex.Pattern;

/** Whether the first filled cell of a row calls it a total. */
enum TotalsLabel {
  NONE,
  /** The word among others, as in "East Total" but also in a company's name. */
  PART,
  WHOLE;

  private static final int LONGEST = 60;
  private static final String WORD =
      "(?:(?:grand|sub)[ -]?)?totals?|sum|summe|gesamt(?:summe)?|totaal|totale|totalt|summa|suma";
  private static final Pattern ALONE = Pattern.compile("(?i)(?:" + WORD + ") ?:?");
  private static final Pattern AT_AN_END =
      Pattern.compile("(?i)(?:" + WORD + ")[ :(].*|.* totals?:?");
  private static final int LOWER_CASE = 0x202020;
  private static final int TOT = 0x746f74;
  private static final int SUM = 0x73756d;
  private static final int SUB = 0x737562;
  private static final int GRA = 0x677261;
  private static final int GES = 0x676573;

  static TotalsLabel of(Grid grid, int row) {
    int cell = grid.firstCell(row) + grid.indent(row);
    if (cell == grid.firstCell(row + 1)
        || !mayBe(grid.buffer(), grid.start(cell), grid.end(cell))) {
      return NONE;
    }
    String text = grid.text(cell);
    if (ALONE.matcher(text).matches()) {
      return WHOLE;
    }
    return AT_AN_END.matcher(text).matches() ? PART : NONE;
  }

  /** Every row is asked, so nearly all must be turned away without making a string. */
  private static boolean mayBe(byte[] bytes, int start, int end) {
    if (end - start < 3 || end - start > LONGEST) {
      return false;
    }
    int first = threeLetters(bytes, start);
    if (first == TOT || first == SUM || first == SUB || first == GRA || first == GES) {
      return true;
    }
    int wordEnd = bytes[end - 1] == ':' ? end - 1 : end;
    int word = wordEnd - ((bytes[wordEnd - 1] | 0x20) == 's' ? "totals" : "total").length();
    return word > start && threeLetters(bytes, word) == TOT;
  }

  private static int threeLetters(byte[] bytes, int at) {
    return (bytes[at] << 16) | (bytes[at + 1] << 8) | bytes[at + 2] | LOWER_CASE;
  }
}
