package dev.landfall.daemon.typing;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** Notes what keeps a column of numbers or dates from being one, to tell the user. */
final class NearMisses {
  private static final int SHOWN_BYTES = 60;

  private @Nullable String firstWord;

  void addWord(byte[] bytes, int start, int end) {
    if (firstWord == null && end - start <= SHOWN_BYTES) {
      firstWord = new String(bytes, start, end - start, UTF_8);
    }
  }

  /** Why the column is text although it hardly looks it; null if it is not, or plainly is. */
  @Nullable String reason(ValueSummary seen) {
    if (seen.has(ValueSummary.CODE | ValueSummary.STRUCT | ValueSummary.LIST)
        || seen.needsDecimalMark()) {
      return null;
    }
    if (seen.has(ValueSummary.ZONE_IN_DOUBT) && seen.hasText()) {
      return "several zones go by the abbreviation in its times, and `format.time-zone` does not say which";
    }
    if (!seen.looksTyped()) {
      return null;
    }
    if (seen.has(ValueSummary.MONTH_IN_DOUBT)) {
      return "languages disagree on which months it names";
    }
    if (seen.has(ValueSummary.CURRENCIES_DIFFER | ValueSummary.PERCENT) && !seen.hasOneUnit()) {
      return "its numbers are in several currencies, or only some are percentages";
    }
    if (!seen.isMix()) {
      return null;
    }
    return firstWord == null
        ? "its values are of several kinds, or spelt unlike each other"
        : "'" + firstWord + "' is no number or date, and is not a mere stray";
  }
}
