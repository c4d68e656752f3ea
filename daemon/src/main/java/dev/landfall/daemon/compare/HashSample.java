package dev.landfall.daemon.compare;

import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * The least so many of some hashes, each with the first line that had it. Two such samples of
 * overlapping sets hold the same members of the overlap, up to the lower of their bounds.
 */
final class HashSample {
  final TreeMap<Long, Long> lines = new TreeMap<>();
  private final int size;
  private long bound = Long.MAX_VALUE;

  HashSample(int size) {
    this.size = size;
  }

  void add(long hash, long line) {
    if (hash <= bound) {
      lines.merge(hash, line, Math::min);
      if (lines.size() > size) {
        lines.pollLastEntry();
        bound = lines.lastKey();
      }
    }
  }

  /** The members of which the other sample can tell whether its set has them. */
  NavigableMap<Long, Long> against(HashSample other) {
    return lines.headMap(other.bound, true);
  }

  /** The share of this set that the other has too. */
  double shareIn(HashSample other) {
    Set<Long> mine = against(other).keySet();
    return mine.isEmpty()
        ? (lines.isEmpty() ? 1 : 0)
        : (double) mine.stream().filter(other.lines::containsKey).count() / mine.size();
  }

  /** About how many different hashes there were. */
  double distinct() {
    return bound == Long.MAX_VALUE ? lines.size() : size / ((double) bound / 0x1p64 + 0.5);
  }
}
