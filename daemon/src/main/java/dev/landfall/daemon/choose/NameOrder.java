package dev.landfall.daemon.choose;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The order that the dates or numbers in the names of some files give them. */
final class NameOrder {
  private static final String YEAR = "((?:19|20)\\d\\d)";
  private static final String GAP = "(?:[-_./]|/\\w+=)?";
  private static final Pattern YEAR_FIRST =
      Pattern.compile("(?<!\\d)" + YEAR + GAP + "(0[1-9]|1[0-2])" + GAP + "(0[1-9]|[12]\\d|3[01])");
  private static final Pattern YEAR_LAST =
      Pattern.compile(
          "(?<!\\d)(?:(\\d\\d?)[-_.](\\d\\d?)[-_.]|(\\d\\d)(\\d\\d))" + YEAR + "(?!\\d)");

  /** Hashes and UUIDs, whose digits count nothing. */
  private static final Pattern RANDOM =
      Pattern.compile(
          "\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}"
              + "|(?<!\\p{Alnum})(?=\\d*[a-f])(?=[a-f]*\\d)[\\da-f]{4,}(?!\\p{Alnum})");

  /** A rotated log, whose greater numbers are older. */
  private static final Pattern ROTATED = Pattern.compile(".*\\.\\p{Alpha}+\\.\\d\\d?(?:\\.\\w+)?");

  /**
   * Files whose names can be compared.
   *
   * @param readings the ways to order them; more than one where day and month can be confused
   */
  record Series(List<String> paths, List<Comparator<String>> readings) {}

  private NameOrder() {}

  /** Those that differ only in their numbers, and then all that have a date, which counts more. */
  static List<Series> series(List<String> paths) {
    Map<String, List<String>> numbered = new TreeMap<>();
    List<String> yearFirst = new ArrayList<>();
    List<String> yearLast = new ArrayList<>();
    for (String path : paths) {
      String plain = plain(path);
      if (YEAR_FIRST.matcher(plain).find()) {
        yearFirst.add(path);
      } else if (date(path, true) > 0 || date(path, false) > 0) {
        yearLast.add(path);
        continue;
      }
      numbered
          .computeIfAbsent(plain.replaceAll("\\d+", "0"), unused -> new ArrayList<>())
          .add(path);
    }
    List<Series> all = new ArrayList<>();
    Comparator<String> byNumbers = cached(NameOrder::plain, FileOrder::compareNames);
    for (List<String> some : numbered.values()) {
      boolean rotated = ROTATED.matcher(some.get(0)).matches();
      all.add(new Series(some, List.of(rotated ? byNumbers.reversed() : byNumbers)));
    }
    all.add(new Series(yearFirst, List.of(cached(NameOrder::date, Integer::compare))));
    all.add(
        new Series(
            yearLast,
            Stream.of(true, false)
                .filter(dayFirst -> yearLast.stream().allMatch(path -> date(path, dayFirst) > 0))
                .map(
                    dayFirst ->
                        cached(path -> date(path, dayFirst), Integer::compare)
                            .thenComparing(byNumbers))
                .toList()));
    all.removeIf(series -> series.paths().size() < 2);
    return all;
  }

  private static <K> Comparator<String> cached(Function<String, K> key, Comparator<K> order) {
    Map<String, K> keys = new HashMap<>();
    return Comparator.comparing(path -> keys.computeIfAbsent(path, key), order);
  }

  private static String plain(String path) {
    return RANDOM.matcher(path).replaceAll("*");
  }

  private static int date(String path) {
    Matcher date = YEAR_FIRST.matcher(plain(path));
    return date.find() ? Integer.parseInt(date.group(1) + date.group(2) + date.group(3)) : 0;
  }

  /** As year, month and day in one number; 0 if there is none in this reading. */
  private static int date(String path, boolean dayFirst) {
    Matcher date = YEAR_LAST.matcher(plain(path));
    if (!date.find()) {
      return 0;
    }
    int group = date.group(1) != null ? 1 : 3;
    int day = Integer.parseInt(date.group(dayFirst ? group : group + 1));
    int month = Integer.parseInt(date.group(dayFirst ? group + 1 : group));
    return day < 1 || day > 31 || month < 1 || month > 12
        ? 0
        : Integer.parseInt(date.group(5)) * 10_000 + month * 100 + day;
  }
}
