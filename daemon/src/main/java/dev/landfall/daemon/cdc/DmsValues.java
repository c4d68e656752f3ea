package dev.landfall.daemon.cdc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.landfall.catalog.rows.BytesColumn;
import dev.landfall.daemon.config.FormatConfig;
import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.typing.Values;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;

/**
 * DMS writes numbers, times and booleans in one way only. So any other text is a string, however
 * much it looks like {@code 1,5}, {@code 01/02/2024} or {@code N/A}.
 */
public final class DmsValues {
  private static final int LONGEST_VALUE = 400;
  private static final Pattern VALUE =
      Pattern.compile(
          "(?i)[+-]?(\\d*+\\.?\\d++(e[+-]?\\d++)?|inf(inity)?)|nan|true|false|(?-i:NULL)"
              + "|\\d{4}-\\d\\d-\\d\\d([ T][\\d:.]++( ?[+-][\\d:]++|Z)?)?|\\d\\d:\\d\\d:[\\d.]++");

  private DmsValues() {}

  /**
   * The cells as strings, if the column is text or some cell is no value of DMS's.
   *
   * @param marked the same cells, with their placeholders marked
   */
  public static Values asWritten(
      Cells cells, int size, boolean isText, FormatConfig format, Values marked) {
    boolean told = format.decimalMark() != null || format.dateOrder() != null;
    if (!isText && (told || areValues(cells, size, format.nulls(), marked))) {
      return marked;
    }
    BytesColumn strings = new BytesColumn(Types.StringType.get(), size);
    for (int row = 0; row < size; row++) {
      if (cells.kind(row) <= Cells.NULL || isNull(cells, row, format.nulls())) {
        strings.addNull();
      } else {
        strings.addBytes(cells.buffer(), cells.start(row), cells.end(row) - cells.start(row));
      }
    }
    Values typed = new Values.Typed(strings);
    return marked instanceof Values.Text
        ? typed
        : new Values.Nodes(
            IntStream.range(0, size)
                .mapToObj(row -> (marked.isBlank(row) ? marked : typed).node(row))
                .toList(),
            strings.type());
  }

  /** Without the spaces and tabs around unquoted cells. */
  public static Cells trimmed(Cells cells, int size) {
    byte[] bytes = cells.buffer();
    int[] starts = new int[size];
    int[] ends = new int[size];
    byte[] kinds = new byte[size];
    for (int row = 0; row < size; row++) {
      int start = cells.start(row);
      int end = cells.end(row);
      boolean trims = cells.kind(row) == Cells.TEXT && start < end && !cells.isQuoted(row);
      while (trims && start < end && (bytes[start] == ' ' || bytes[start] == '\t')) {
        start++;
      }
      while (trims && start < end && (bytes[end - 1] == ' ' || bytes[end - 1] == '\t')) {
        end--;
      }
      starts[row] = start;
      ends[row] = end;
      kinds[row] = trims && start == end ? Cells.NULL : cells.kind(row);
    }
    return new Cells(bytes, starts, ends, kinds);
  }

  private static boolean areValues(Cells cells, int size, List<String> nulls, Values marked) {
    for (int row = 0; row < size; row++) {
      int start = cells.start(row);
      int length = cells.end(row) - start;
      if (!marked.isBlank(row)
          && !isPlain(cells.buffer(), start, length)
          && !isNull(cells, row, nulls)
          && (length > LONGEST_VALUE
              || !VALUE.matcher(new String(cells.buffer(), start, length, ISO_8859_1)).matches())) {
        return false;
      }
    }
    return true;
  }

  /** Most values are digits around at most one point, or an ISO date, and need no pattern. */
  private static boolean isPlain(byte[] bytes, int start, int length) {
    if (length >= 10 && bytes[start + 4] == '-' && bytes[start + 7] == '-') {
      return true;
    }
    int others = 0;
    for (int i = start; i < start + length; i++) {
      others += bytes[i] >= '0' && bytes[i] <= '9' ? 0 : bytes[i] == '.' ? 1 : 2;
    }
    return others < Math.min(2, length);
  }

  private static boolean isNull(Cells cells, int row, List<String> nulls) {
    return !nulls.isEmpty() && nulls.contains(cells.text(row));
  }
}
