package dev.landfall.daemon.format.delimited;

import dev.landfall.daemon.config.FormatConfig;
import dev.landfall.daemon.format.text.TextWindow;
import dev.landfall.daemon.format.text.Words;
import java.util.Arrays;

/** Picks the delimiter that cuts the first rows into the most even table. */
final class DelimiterFinder {
  /** A tie goes to the earlier: commas are also common inside values, and tabs are not. */
  private static final String CANDIDATES = "\t;|,";

  private static final int SAMPLE_ROWS = 100;
  private static final int GLANCE_ROWS = 10;
  private static final int SAMPLE_BYTES = 1 << 18;
  private static final double FIRST_ROW_WEIGHT = 0.25;
  private static final double EXPECTED_WEIGHT = 0.01;

  /**
   * How well a delimiter fits.
   *
   * @param rows how many have the usual width, which is at least two
   * @param share that of those rows among all
   */
  record Fit(String delimiter, int width, int rows, double share, double score) {}

  private final TextWindow text;
  private final FormatConfig format;

  DelimiterFinder(TextWindow text, FormatConfig format) {
    this.text = text;
    this.format = format;
  }

  /** As {@link #find}, but a plain file costs only a glance, which counts when files are small. */
  String delimiter(String expected) {
    int lineEnd = Math.min(text.findLineEnd(text.position()), sampleEnd());
    String inFirstLine = "";
    for (int i = 0; i < CANDIDATES.length(); i++) {
      inFirstLine += occurs((byte) CANDIDATES.charAt(i), lineEnd) ? CANDIDATES.charAt(i) : "";
    }
    boolean plain =
        inFirstLine.length() == 1 && measure(inFirstLine, expected, GLANCE_ROWS).share() == 1;
    return plain ? inFirstLine : find(expected).delimiter();
  }

  /** The best fit; one of width 1 with the expected delimiter if the text has a single column. */
  Fit find(String expected) {
    Fit best = new Fit(expected, 1, 0, 0, 0);
    for (int i = 0; i < CANDIDATES.length(); i++) {
      String candidate = CANDIDATES.substring(i, i + 1);
      Fit fit =
          occurs((byte) candidate.charAt(0), sampleEnd())
              ? measure(candidate, expected, SAMPLE_ROWS)
              : best;
      boolean farWider = fit.score() == best.score() && fit.width() > 2 * best.width();
      if (fit.score() > best.score() || (fit.score() > 0 && farWider)) {
        best = fit;
      }
    }
    return best;
  }

  private int sampleEnd() {
    return Math.min(text.limit(), text.position() + SAMPLE_BYTES);
  }

  private boolean occurs(byte candidate, int end) {
    long pattern = Words.pattern(candidate);
    int at = Words.findOrControl(text.bytes(), text.position(), pattern);
    while (at < end && text.bytes()[at] != candidate) {
      at = Words.findOrControl(text.bytes(), at + 1, pattern);
    }
    return at < end;
  }

  private Fit measure(String candidate, String expected, int sampleRows) {
    int[] widths = widths(new Dialect(candidate, format), sampleRows);
    int width = usualWidth(widths);
    int first = 0;
    while (first < widths.length && widths[first] != width) {
      first++;
    }
    int rows = count(widths, width);
    // Titles may precede the table, but a few values with this character make none.
    boolean table = first == 0 || widths[0] > 1 || (rows > 1 && rows * 2 > widths.length - first);
    if (rows == 0 || !table) {
      return new Fit(candidate, 1, 0, 0, 0);
    }
    double share = (double) rows / widths.length;
    double score = share + (first == 0 ? FIRST_ROW_WEIGHT : 0);
    boolean named = candidate.equals(expected) && !expected.equals(",");
    return new Fit(candidate, width, rows, share, score + (named ? EXPECTED_WEIGHT : 0));
  }

  /** The commonest width above one; of several, the first. */
  private static int usualWidth(int[] widths) {
    int usual = -1;
    int most = 0;
    for (int width : widths) {
      if (width > 1 && width != usual && count(widths, width) > most) {
        usual = width;
        most = count(widths, width);
      }
    }
    return usual;
  }

  private static int count(int[] widths, int wanted) {
    int count = 0;
    for (int width : widths) {
      count += width == wanted ? 1 : 0;
    }
    return count;
  }

  /** Of the rows that are not blank. It forgives what the tokenizer would fail a file for. */
  private int[] widths(Dialect dialect, int sampleRows) {
    byte[] bytes = text.bytes();
    long delimiters = Words.pattern(dialect.delimiter[0]);
    int[] widths = new int[sampleRows];
    int rows = 0;
    int end = sampleEnd();
    for (int at = text.position(); at < end && rows < sampleRows; at++) {
      at = dialect.skipSpaces(bytes, at);
      if (TextWindow.isLineEnd(bytes[at]) || Dialect.isAt(dialect.comment, bytes, at)) {
        at = text.findLineEnd(at);
        continue;
      }
      int width = 0;
      do {
        at = skipQuoted(dialect, dialect.skipSpaces(bytes, width++ == 0 ? at : at + 1));
        at = Words.findOrControl(bytes, at, delimiters);
        while (!dialect.endsField(bytes, at)) {
          at = Words.findOrControl(bytes, at + 1, delimiters);
        }
      } while (!TextWindow.isLineEnd(bytes[at]));
      widths[rows++] = width;
    }
    return Arrays.copyOf(widths, rows);
  }

  private int skipQuoted(Dialect dialect, int from) {
    byte[] bytes = text.bytes();
    int at = from;
    while (Dialect.isAt(dialect.quote, bytes, at)) {
      at += dialect.quote.length;
      while (at < text.limit() && !Dialect.isAt(dialect.quote, bytes, at)) {
        int escaped = dialect.escapedLength(bytes, at, text.limit());
        at += escaped > 0 ? dialect.escape.length + escaped : 1;
      }
      at = Math.min(at + dialect.quote.length, text.limit());
    }
    return at;
  }
}
