package dev.landfall.catalog.index;

import java.util.List;
import java.util.stream.IntStream;

/**
 * One of the equal parts into which key hashes are cut, so that threads can work on a part each.
 */
public record KeyRange(int part, int parts) {
  public static final KeyRange ALL = new KeyRange(0, 1);

  public static List<KeyRange> split(int parts) {
    return IntStream.range(0, parts).mapToObj(part -> new KeyRange(part, parts)).toList();
  }

  /** The least high half of a hash in the range, unsigned. */
  long first() {
    return (((long) part << 16) / parts) << 48;
  }

  /** The greatest high half of a hash in the range, unsigned. */
  long last() {
    return ((((part + 1L) << 16) / parts) << 48) - 1;
  }
}
