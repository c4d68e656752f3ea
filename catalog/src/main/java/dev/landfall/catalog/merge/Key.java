package dev.landfall.catalog.merge;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that bears on one key: its stored rows and tombstones, and its changes as a stream, since
 * they may be countless.
 */
final class Key {
  final List<Version> stored = new ArrayList<>();

  /** The ordering values of its earlier deletes. */
  final List<byte[]> tombstones = new ArrayList<>();

  private final Supplier<@Nullable Version> incoming;
  private final List<Version> truncates;
  private final @Nullable Version absence;
  private final Deque<Version> ahead = new ArrayDeque<>();
  private @Nullable Version first;
  private @Nullable Version second;
  private int truncatesDone;

  /**
   * @param incoming gives the key's next row, or null
   * @param absence the change of a key that has no incoming row, when the batch is the whole table
   */
  Key(Supplier<@Nullable Version> incoming, List<Version> truncates, @Nullable Version absence) {
    this.incoming = incoming;
    this.truncates = truncates;
    this.absence = absence;
  }

  /** Readies the stream of changes for the next key. */
  void start() {
    truncatesDone = 0;
    first = incoming.get();
    second = first == null ? null : incoming.get();
    if (first == null) {
      first = absence;
    }
  }

  /** Before any change is taken: the only one, or null if there are several. */
  @Nullable Version onlyChange() {
    if (first == null) {
      return truncates.size() == 1 ? truncates.get(0) : null;
    }
    return second == null && truncates.isEmpty() ? first : null;
  }

  /** Before any change is taken: all of them in order of arrival, at the price of memory. */
  List<Version> peekAll() {
    for (Version next; second != null && (next = incoming.get()) != null; ) {
      ahead.add(next);
    }
    List<Version> all = new ArrayList<>(truncates);
    Stream.of(first, second).filter(Objects::nonNull).forEach(all::add);
    all.addAll(ahead);
    all.sort(Comparator.comparingLong(change -> change.arrival));
    return all;
  }

  /** The next change in order of arrival, or null. */
  @Nullable Version nextChange() {
    if (truncatesDone < truncates.size()
        && (first == null || truncates.get(truncatesDone).arrival < first.arrival)) {
      return truncates.get(truncatesDone++);
    }
    Version next = first;
    first = second;
    second = second == null ? null : ahead.isEmpty() ? incoming.get() : ahead.poll();
    return next;
  }
}
