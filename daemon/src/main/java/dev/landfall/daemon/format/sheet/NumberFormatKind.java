package dev.landfall.daemon.format.sheet;

import java.util.Locale;
import java.util.regex.Pattern;

/** What a number format makes of a cell's number, which is all that marks it as a date. */
enum NumberFormatKind {
  NUMBER,
  DATE,
  TIME,
  DATE_AND_TIME;

  /** Quoted text, escaped characters, padding, colours, conditions and locales. */
  private static final Pattern LITERALS =
      Pattern.compile("\"[^\"]*\"|[\\\\_*].|\\[[^\\]]*]|general");

  private static final Pattern ELAPSED = Pattern.compile("\\[(?:h+|m+|s+)]");
  private static final int LONGEST_CODE = 1024;

  /** The formats that a workbook may use without defining them, those of Asian locales included. */
  static NumberFormatKind ofBuiltIn(int id) {
    return switch (id) {
      case 14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58, 71, 72, 73, 74, 81 ->
          DATE;
      case 18, 19, 20, 21, 32, 33, 34, 35, 45, 47, 55, 56, 75, 76, 78, 80 -> TIME;
      case 22, 77 -> DATE_AND_TIME;
      default -> NUMBER;
    };
  }

  /** A duration, such as {@code [h]:mm}, is no point in time, and stays a number of days. */
  static NumberFormatKind ofCode(String code) {
    String lower = code.toLowerCase(Locale.ROOT);
    if (lower.length() > LONGEST_CODE || ELAPSED.matcher(lower).find()) {
      return NUMBER;
    }
    String bare = LITERALS.matcher(lower).replaceAll("").split(";", -1)[0];
    boolean time = bare.contains("h") || bare.contains("s");
    boolean date = bare.contains("d") || bare.contains("y") || (bare.contains("m") && !time);
    if (bare.contains("#") || (!time && bare.contains("0"))) {
      return NUMBER;
    }
    if (date) {
      return time ? DATE_AND_TIME : DATE;
    }
    return time ? TIME : NUMBER;
  }
}
