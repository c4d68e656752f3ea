package dev.landfall.daemon.format.sheet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.Limits;
import dev.landfall.daemon.format.archive.Zip;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The merged ranges of a sheet. They are stored after its cells, so they take a pass of their own,
 * which is put off until a blank cell calls for it, and searches the bytes without parsing them.
 */
final class MergedCells {
  private static final Pattern RANGE =
      Pattern.compile(
          "<(?:\\w++:)?mergeCell\\s++ref=[\"']([A-Z]{1,3})(\\d{1,7}):([A-Z]{1,3})(\\d{1,7})[\"']");
  private static final int LONGEST_TAG = 256;
  private static final int MOST_RANGES = 1 << 21;

  // A range is one number: its first column, its first row, its last row and its width.
  private static final int WIDTH_BITS = 9;
  private static final int ROW_BITS = 21;
  private static final long LAST_ROW = (1L << ROW_BITS) - 1;
  private static final int WIDEST = (1 << WIDTH_BITS) - 1;

  private final Zip zip;
  private final String part;
  private long @Nullable [] ranges;

  MergedCells(Zip zip, String part) {
    this.zip = zip;
    this.part = part;
  }

  /** The width of the range that starts in this column and covers both rows; 0 if there is none. */
  int width(int position, long firstRow, long lastRow) {
    if (ranges == null) {
      ranges = read();
    }
    int found = Arrays.binarySearch(ranges, pack(position, firstRow, LAST_ROW, WIDEST));
    int index = found >= 0 ? found : -found - 2;
    if (index < 0 || ranges[index] >>> (2 * ROW_BITS + WIDTH_BITS) != position) {
      return 0;
    }
    return ((ranges[index] >>> WIDTH_BITS) & LAST_ROW) >= lastRow
        ? (int) (ranges[index] & WIDEST)
        : 0;
  }

  private static long pack(long position, long firstRow, long lastRow, int width) {
    long start = (position << ROW_BITS) | Math.min(firstRow, LAST_ROW);
    return (((start << ROW_BITS) | Math.min(lastRow, LAST_ROW)) << WIDTH_BITS)
        | Math.min(width, WIDEST);
  }

  private long[] read() {
    LongStream.Builder found = LongStream.builder();
    int count = 0;
    try (InputStream in = zip.open(part)) {
      String rest = "";
      for (byte[] block = in.readNBytes(1 << 16);
          block.length > 0;
          block = in.readNBytes(1 << 16)) {
        String text = rest + new String(block, ISO_8859_1);
        int done = Math.max(0, text.length() - LONGEST_TAG);
        for (Matcher range = RANGE.matcher(text.contains("mergeCell") ? text : "");
            range.find(); ) {
          int first = SheetRows.positionOf(range.group(1));
          int width = SheetRows.positionOf(range.group(3)) - first + 1;
          if (first < Limits.COLUMNS && width > 0) {
            found.add(
                pack(first, Long.parseLong(range.group(2)), Long.parseLong(range.group(4)), width));
          }
          done = Math.max(done, range.end());
          if (++count > MOST_RANGES) {
            throw new BadFileException(
                "the sheet has over two million merged ranges; unmerge them");
          }
        }
        rest = text.substring(done);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return found.build().sorted().toArray();
  }
}
