package dev.landfall.daemon.format.detect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.landfall.daemon.format.ReadHints;
import dev.landfall.daemon.format.delimited.DelimitedRows;
import dev.landfall.daemon.format.text.TextWindow;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The first lines of a text, and whether they are rows or a note. */
final class TextSample {
  private static final int SAMPLE_BYTES = 1 << 14;
  private static final int SENTENCE_WORDS = 4;

  private static final Pattern SPACES = Pattern.compile(" ");
  private static final Pattern WORD =
      Pattern.compile("[(\"'“‘]?[\\p{L}\\p{M}'’-]+[)\"'”’]?[.,;:!?]?");
  private static final Pattern FULL_STOP =
      Pattern.compile("[^\\s\\d.][.!](?:\\s|$)|[^\\s.]\\.$|[。！।]");

  /** As a line of a log starts, and an item of a list does not. */
  private static final Pattern STAMP = Pattern.compile("\\[?\\d+[-/:.]\\d");

  private static final Pattern CHECKSUM = Pattern.compile("\\p{XDigit}{32,128}+ [ *].+");

  /** A delimiter that is no punctuation, since no space follows it. */
  private static final Pattern TIGHT =
      Pattern.compile("[,;](?! |$)|[^,;\\s\\P{Cntrl}]|[\\t|~^¦§¬þ；│]");

  private final TextWindow text;
  private final ReadHints hints;
  private final String firstLine;
  private @Nullable List<String> lines;

  TextSample(TextWindow text, ReadHints hints) {
    this.text = text;
    this.hints = hints;
    this.firstLine = read(text.findLineEnd(text.position())).strip();
  }

  private String read(int end) {
    return new String(
        text.bytes(), text.position(), Math.min(end - text.position(), SAMPLE_BYTES), UTF_8);
  }

  /** With the blank ones between them. */
  private List<String> allLines() {
    if (lines == null) {
      lines = read(text.limit()).strip().lines().map(String::strip).toList();
    }
    return lines;
  }

  private List<String> filledLines() {
    return allLines().stream().filter(line -> !line.isEmpty()).toList();
  }

  /** Whether the first line names a column that the table has. */
  boolean isKnownHeader() {
    return hints.knownColumn() != null
        && firstLine.length() < SAMPLE_BYTES / 16
        && !firstLine.isEmpty()
        && hints.knownColumn().test(firstLine);
  }

  boolean startsWithWords() {
    return filledLines().stream().limit(2).anyMatch(TextSample::isWordy)
        && !firstLine.matches("[\\p{L}\\p{N}_]+");
  }

  boolean startsWithSentence() {
    return !firstLine.isEmpty()
        && ".!。".indexOf(firstLine.charAt(firstLine.length() - 1)) >= 0
        && isWordy(firstLine);
  }

  /**
   * Whether a delimiter cuts the text into even rows, and is not just the commas of its sentences.
   * With {@code belowText}, any amount of other text may come first.
   */
  boolean isTable(boolean belowText) {
    return DelimitedRows.isTable(text, hints, belowText) && !isPunctuation();
  }

  /** Rows start with a value or a name, and the clauses of a sentence with several words. */
  private boolean isPunctuation() {
    List<String> cut =
        filledLines().stream()
            .filter(line -> line.contains(",") || line.contains(";") || TIGHT.matcher(line).find())
            .toList();
    if (cut.isEmpty()
        || cut.stream().filter(line -> TIGHT.matcher(line).find()).count() * 2 > cut.size()) {
      return false;
    }
    long valued =
        cut.stream()
            .filter(line -> line.matches("[-\\d./:]+[,;].*|.*[,;] [-\\d./:]+(?:[,;].*)?"))
            .count();
    long stops =
        cut.stream().filter(line -> isWordy(line) && FULL_STOP.matcher(line).find()).count();
    long clauses = cut.stream().filter(line -> line.matches("(?:[^,; ]++ ){2}.*[,;].*")).count();
    boolean greeting = cut.get(0).indexOf(',') == cut.get(0).length() - 1;
    return valued * 2 < cut.size()
        && (greeting || clauses * 2 >= cut.size())
        && (stops > 0 || clauses == cut.size());
  }

  /** What text that is no table provably is; null if it may be data. */
  @Nullable String neverData() {
    List<String> filled = filledLines();
    if (filled.isEmpty()) {
      return null;
    }
    if (filled.stream().allMatch(line -> CHECKSUM.matcher(line).matches())) {
      return "checksums";
    }
    if (filled.size() == 1
        && text.ended()
        && !TIGHT.matcher(filled.get(0)).find()
        && hints.format().names().isEmpty()) {
      return "a single line, and no rows";
    }
    // A single name straight above sentences may head a column of them.
    boolean headed =
        filled.size() > 2
            && allLines().size() == filled.size()
            && filled.get(0).matches("[\\p{L}\\p{N}_]+");
    boolean stops =
        filled.stream().anyMatch(line -> isWordy(line) && FULL_STOP.matcher(line).find());
    boolean cut =
        filled.stream().filter(line -> !isWordy(line) && TIGHT.matcher(line).find()).count() > 1;
    return stops && wordyShare() > 0.5 && !headed && !cut ? "prose" : null;
  }

  /**
   * Whether text that is no even table is still rows: a column of short values, or cut by a
   * delimiter.
   */
  boolean mayBeRows() {
    List<String> filled = filledLines();
    long rows =
        filled.stream()
            .filter(
                line ->
                    TIGHT.matcher(line).find()
                        || (SPACES.split(line, -1).length < SENTENCE_WORDS
                            && !line.contains(": ")
                            && !line.contains("=")))
            .count();
    boolean titled =
        allLines().size() > 1
            && allLines().get(1).matches("|[-=]{3,}")
            && !TIGHT.matcher(String.join("", filled)).find();
    return filled.isEmpty() || (rows * 4 >= filled.size() * 3L && !titled);
  }

  /** That of the characters which stand in lines of words. */
  private double wordyShare() {
    double all = filledLines().stream().mapToInt(String::length).sum();
    return filledLines().stream().filter(TextSample::isWordy).mapToInt(String::length).sum() / all;
  }

  private static boolean isWordy(String line) {
    if (STAMP.matcher(line).lookingAt()) {
      return false;
    }
    String[] tokens = SPACES.split(line, -1);
    long words = Arrays.stream(tokens).filter(token -> WORD.matcher(token).matches()).count();
    // Some scripts have no spaces between their words.
    return (words >= SENTENCE_WORDS - 1
            && tokens.length >= SENTENCE_WORDS
            && words * 2 > tokens.length)
        || (line.contains("。") && !TIGHT.matcher(line).find());
  }
}
