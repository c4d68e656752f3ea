package dev.landfall.daemon.typing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.regex.Pattern;

/** Tells apart the kinds of text that stand where a number or a date should. */
final class Placeholders {
  private static final int MAX_LENGTH = 40;

  /** What a program prints for null, and no person writes as a value. */
  private static final Pattern MARKER =
      Pattern.compile(
          "\\\\N|NULL|null|(?i:[(<\\[{](?:null|nil|none|na|n/a|nan|blank|empty|missing)[)>\\]}])"
              + "|#(?:\\p{Lu}/\\p{Lu}(?: N/A)?|NV|NA)|0000-00-00(?: 00:00:00)?");

  private static final String[] WORDS = {"na", "null", "none", "nan", "nil", "nat", "undefined"};

  /** Initials such as n.d., bare dashes or dots, and dates of zeros. */
  private static final Pattern NOTHING =
      Pattern.compile(
          "(?iu:-nan|\\\\n|#n/a|[nн](?:[./] ?\\p{L}){1,2}\\.?|k\\. ?a\\.)"
              + "|[\\p{Pd}\u2212\u2026._/:\\h]+|\\?|00+([-/.])00\\1(?:00)+(?:[ T][0:.+Z]+)?");

  private static final Pattern NO_VALUE =
      Pattern.compile("(?i:n/a|n\\.a\\.)|nan|NaN|NaT|undefined");

  /** An error of a spreadsheet in any language, or a cell too narrow for its value. */
  private static final Pattern ERROR =
      Pattern.compile("#[¡¿]?\\p{Lu}[\\p{Lu}_/. ]*(?:0?!|\\?)?|##+|Err:\\d{3}");

  /** Letters and digits with a digit in every word, as {@code 91X} or {@code SW1A 1AA}. */
  private static final Pattern CODE =
      Pattern.compile("(?:(?=[^ ]*\\d)#?[\\p{L}\\d]++(?:[-_/.][\\p{L}\\d]++)*+(?: (?!$)|$))++");

  private static final Pattern VERSION = Pattern.compile("\\d+(?:\\.\\d+){2,}");

  private Placeholders() {}

  /** Whether this is null in any column but a string column. */
  static boolean isNull(byte[] bytes, int start, int end) {
    if (start == end) {
      return true;
    }
    if (end - start > 1 && isLetter(bytes[start]) && isLetter(bytes[start + 1])) {
      return "nu".indexOf(bytes[start] | 32) >= 0 && Keywords.isAny(bytes, start, end, WORDS);
    }
    return mayBeNull(bytes, start, end)
        && (matches(NOTHING, bytes, start, end) || matches(MARKER, bytes, start, end));
  }

  /** Whether this is a null that no word or name is spelt like. */
  static boolean isMarker(byte[] bytes, int start, int end) {
    return matches(MARKER, bytes, start, end);
  }

  /** Whether this spelling of null could be no name, code or answer, as NA and None could. */
  static boolean isNoValue(byte[] bytes, int start, int end) {
    return matches(NO_VALUE, bytes, start, end);
  }

  static boolean isError(byte[] bytes, int start, int end) {
    return (bytes[start] == '#' || bytes[start] == 'E') && matches(ERROR, bytes, start, end);
  }

  static boolean isCode(byte[] bytes, int start, int end) {
    return matches(CODE, bytes, start, end);
  }

  /** Whether this is three or more numbers with dots between, as a version or an address. */
  static boolean isVersion(byte[] bytes, int start, int end) {
    return matches(VERSION, bytes, start, end);
  }

  /** Whether there is a run of just four digits that starts with 1 or 2. */
  static boolean hasYear(byte[] bytes, int start, int end) {
    int run = 0;
    for (int at = start; at <= end; at++) {
      if (at < end && bytes[at] >= '0' && bytes[at] <= '9') {
        run++;
      } else if (run == 4 && (bytes[at - 4] == '1' || bytes[at - 4] == '2')) {
        return true;
      } else {
        run = 0;
      }
    }
    return false;
  }

  /** Spares nearly all values the patterns. */
  private static boolean mayBeNull(byte[] bytes, int start, int end) {
    if (end - start > MAX_LENGTH
        || (isLetter(bytes[start]) && (end - start < 3 || "nk".indexOf(bytes[start] | 32) < 0))) {
      return false;
    }
    for (int at = start; at < end; at++) {
      if (bytes[at] > '0' && bytes[at] <= '9') {
        return false;
      }
    }
    return bytes[start] != '0' || end - start >= "00/00/00".length();
  }

  private static boolean isLetter(byte b) {
    return (b | 32) >= 'a' && (b | 32) <= 'z';
  }

  private static boolean matches(Pattern pattern, byte[] bytes, int start, int end) {
    return end - start <= MAX_LENGTH
        && pattern.matcher(new String(bytes, start, end - start, UTF_8)).matches();
  }
}
