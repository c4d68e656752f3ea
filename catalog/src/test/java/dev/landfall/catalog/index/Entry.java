package dev.landfall.catalog.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.landfall.catalog.rows.Bytes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;

/** An entry as a plain value. */
record Entry(long high, long low, long rank, long digest, String order, String extra) {
  static final Comparator<Entry> SORTED =
      Comparator.comparing(Entry::high, Long::compareUnsigned)
          .thenComparing(Entry::low, Long::compareUnsigned)
          .thenComparingLong(Entry::rank);

  /** Now and then with strings on either side of the length that needs a second form. */
  static Entry random(Random random, long high, long rank) {
    return new Entry(
        high, random.nextInt(3) - 1, rank, random.nextLong(), text(random), text(random));
  }

  static Entry of(IndexEntries at) {
    return new Entry(
        at.high(),
        at.low(),
        at.rank(),
        at.digest(),
        new String(at.order(), UTF_8),
        new String(at.extra(), UTF_8));
  }

  static List<Entry> all(IndexEntries walk) {
    List<Entry> all = new ArrayList<>();
    while (walk.next()) {
      all.add(of(walk));
    }
    return all;
  }

  Entry ranked(long other) {
    return new Entry(high, low, other, digest, order, extra);
  }

  void addTo(ExternalSorter sorter) {
    sorter.add(buffer -> buffer.add(high, low, rank, digest, bytes(order), bytes(extra)));
  }

  private static String text(Random random) {
    return "x".repeat(random.nextInt(30) == 0 ? 254 + random.nextInt(3) : random.nextInt(10));
  }

  private static Bytes bytes(String text) {
    Bytes bytes = new Bytes(1);
    bytes.add(text.getBytes(UTF_8));
    return bytes;
  }
}
