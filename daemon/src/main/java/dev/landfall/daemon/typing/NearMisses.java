package dev.landfall.daemon.typing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Notes what keeps a column of numbers or dates from being one, to tell the user. */
final class NearMisses {
  private static final int SHOWN_BYTES = 60;

  /** A figure with a currency sign, a percent sign, a comma, brackets or a trailing minus. */
  private static final Pattern DRESSED =
      Pattern.compile("(?=.*[\\p{Sc}%,]|\\(.*\\)$|.*-$)[-(\\p{Sc}\\h]*\\d[\\d.,\\h]*[-)%\\p{Sc}]*");

  private long values;
  private long words;
  private @Nullable String firstWord;

  void addValue() {
    values++;
  }

  void addWord(byte[] bytes, int start, int end) {
    words++;
    if (firstWord == null && end - start <= SHOWN_BYTES) {
      firstWord = new String(bytes, start, end - start, UTF_8);
    }
  }

  /** Why the column is text although it hardly looks it; null if it plainly is. */
  @Nullable String reason(Seen seen) {
    if (seen.has(Seen.CODE | Seen.STRUCT | Seen.LIST)) {
      return null;
    }
    if (firstWord != null && (values > words || DRESSED.matcher(firstWord).matches())) {
      return "'" + firstWord + "' is not a plain number or date";
    }
    return words == 0 && seen.has(Seen.FINITE) && seen.has(Seen.TEXT) && !seen.needsDecimalMark()
        ? "some of its numbers are stored as text, or spelt unlike the others"
        : null;
  }
}
