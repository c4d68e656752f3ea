package dev.landfall.catalog.table;

import java.util.Set;
import java.util.regex.Pattern;

/**
 * Words that are text in a string column, and stand in for a missing value in any other. A column
 * that has held nothing else keeps them until its first values tell which it is.
 */
public final class StandIns {
  private static final Set<String> WORDS =
      Set.of("NA na None none NONE nil Nil NIL n.d. k.A. ? . .. ... - -- --- – —".split(" "));
  private static final Pattern SPREADSHEET_ERROR =
      Pattern.compile("#[¡¿]?\\p{Lu}{1,20}(?:/0!|[!?])");

  private StandIns() {}

  public static boolean includes(String text) {
    return WORDS.contains(text)
        || (text.startsWith("#") && SPREADSHEET_ERROR.matcher(text).matches());
  }
}
