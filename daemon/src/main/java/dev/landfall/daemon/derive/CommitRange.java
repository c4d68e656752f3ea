package dev.landfall.daemon.derive;

import dev.landfall.daemon.derive.UpstreamLog.Cause;
import dev.landfall.daemon.derive.UpstreamLog.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;

/** Some consecutive commits of the upstream whose net effect is applied as one. */
record CommitRange(List<Entry> entries) {
  /** Splits where the test holds for a commit that changes rows and the last such before it. */
  static List<CommitRange> split(List<Entry> entries, BiPredicate<Entry, Entry> apart) {
    List<CommitRange> ranges = new ArrayList<>();
    int from = 0;
    Entry last = null;
    for (int i = 0; i < entries.size(); i++) {
      Entry entry = entries.get(i);
      if (entry.cause() != Cause.NONE) {
        if (last != null && apart.test(last, entry) && !isOverwrite(last, entry)) {
          ranges.add(new CommitRange(entries.subList(from, i)));
          from = i;
        }
        last = entry;
      }
    }
    if (from < entries.size()) {
      ranges.add(new CommitRange(entries.subList(from, entries.size())));
    }
    return ranges;
  }

  /**
   * PyIceberg logs an overwrite as a delete and an append, with a state between that nobody saw.
   */
  private static boolean isOverwrite(Entry first, Entry second) {
    return first.cause() == Cause.FOREIGN
        && second.cause() == Cause.FOREIGN
        && first.removes()
        && !second.removes();
  }

  /** The commits in which rows came or went. */
  List<Entry> changes() {
    return entries.stream().filter(entry -> entry.cause() != Cause.NONE).toList();
  }

  Entry reached() {
    return entries.get(entries.size() - 1);
  }

  /** Whether rows left, and only by the hand of another engine. */
  boolean onlySheds() {
    return entries.stream().anyMatch(Entry::sheds)
        && entries.stream().filter(Entry::removes).allMatch(Entry::sheds);
  }

  boolean has(Cause cause) {
    return entries.stream().anyMatch(entry -> entry.cause() == cause);
  }
}
