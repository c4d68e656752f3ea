package dev.landfall.daemon.format.table;

import dev.landfall.daemon.format.grid.Grid;
import java.util.regex.Pattern;

/**
 * Whether a row calls itself a total. That only adds weight to its arithmetic, where a sum of small
 * numbers could be chance.
 */
enum TotalsLabel {
  NONE,
  /** The word among others, as in "East Total" but also in a company's name. */
  PART,
  WHOLE;

  private static final int LONGEST = 80;

  /** A label follows at most a few blank or repeated cells. */
  private static final int FIRST_TEXTS = 3;

  private static final String WORD =
      "(?:(?:grand|sub|sous)[ -]?)?tot(?:al[est]?|aal|aux)(?: g[eé]n[eé]ral)?|sum|summa|suma|soma|overall"
          + "|(?:zwischen|gesamt|end)?summe|(?:ins)?gesamt|(?:gesamt|teil)?ergebnis|i alt|yhteensä|razem|ogółem|celkem"
          + "|zusammen|sammanlagt|samtals|kokku|kopā|iš viso|skupaj|усього|合計額|計"
          + "|spolu|ukupno|összesen|(?:genel |ara )?toplam|σύνολο|итого?|всего|разом|общо|jumlah|tổng(?: cộng)?|รวม|कुल"
          + "|(?:ال)?(?:مجموع|إجمالي)|סה\"כ|[合総總总小][計计]|[합총소]계";
  private static final Pattern ALONE = Pattern.compile("(?iu)[*= ]*(?:" + WORD + ")[*=: ]*");
  private static final Pattern AT_AN_END =
      Pattern.compile("(?iu)(?:" + WORD + ")[ :(].*|.* (?:" + WORD + "):?|.*[合小][計计]");

  static TotalsLabel of(Grid grid, int row) {
    TotalsLabel best = NONE;
    for (int position = 0, texts = 0;
        position < grid.width(row) && texts < FIRST_TEXTS;
        position++) {
      int cell = grid.firstCell(row) + position;
      if (grid.end(cell) - grid.start(cell) <= LONGEST
          && CellKind.of(grid, row, position) == CellKind.TEXT) {
        texts++;
        String text = grid.text(cell);
        if (ALONE.matcher(text).matches()) {
          return WHOLE;
        }
        best = AT_AN_END.matcher(text).matches() ? PART : best;
      }
    }
    return best;
  }
}
