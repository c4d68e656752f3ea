package dev.landfall.daemon.files;

import java.util.regex.Pattern;

/** What the names of two files with the same content say of how one came from the other. */
public final class PathKinship {
  private static final Pattern DIGITS = Pattern.compile("\\d+");
  private static final Pattern NO_LETTERS = Pattern.compile("[\\d._-]+");

  private static final Pattern ROTATED =
      Pattern.compile(".*\\.\\p{Alpha}+\\.\\d\\d?(?:\\.\\p{Alpha}\\w*)?");

  private PathKinship() {}

  /** It is named as an earlier generation of a log is: {@code app.log.2.gz}. */
  public static boolean isRotated(String path) {
    return ROTATED.matcher(path).matches();
  }

  public static boolean isLog(String path) {
    return path.endsWith(".log");
  }

  /** Their names start with different words, as {@code orders} and {@code users}. */
  public static boolean isNamedUnlike(String a, String b) {
    String first = PathRules.nameOf(a).replaceFirst("(?s)\\P{Alpha}.*", "");
    String second = PathRules.nameOf(b).replaceFirst("(?s)\\P{Alpha}.*", "");
    return first.length() > 3 && second.length() > 3 && !first.equalsIgnoreCase(second);
  }

  /** They differ only in their numbers, as one day's delivery does from another's. */
  static boolean isSameSeries(String a, String b) {
    return DIGITS.matcher(a).replaceAll("0").equals(DIGITS.matcher(b).replaceAll("0"));
  }

  /** It has the other's name, but for the endings, in that one's folder or below it. */
  public static boolean isFiledFrom(String path, String earlier) {
    return hasStemOf(path, earlier) && path.startsWith(PathRules.folderOf(earlier));
  }

  public static boolean hasStemOf(String path, String other) {
    return !isSameSeries(path, other) && stem(path).equals(stem(other));
  }

  /** It is named as a rotation names a log: {@code app.log.1} or {@code app-0301.log.gz}. */
  public static boolean isRotatedFrom(String path, String earlier) {
    String name = PathRules.nameOf(path);
    String before = PathRules.nameOf(earlier);
    String letters = NO_LETTERS.matcher(name).replaceAll("");
    return letters.startsWith(NO_LETTERS.matcher(before).replaceAll(""))
        && FileOrder.compareNames(digits(name), digits(before)) > 0;
  }

  private static String digits(String name) {
    return name.replaceAll("\\D+", " ").strip();
  }

  private static String stem(String path) {
    return PathRules.nameOf(path).replaceFirst("\\.\\p{Alpha}.*", "");
  }
}
