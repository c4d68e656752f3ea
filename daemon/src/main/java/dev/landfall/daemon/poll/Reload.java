package dev.landfall.daemon.poll;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** What {@code reload} applies again. */
public sealed interface Reload {
  /** The files that match; with {@code asFull} they are the whole table. */
  record Matching(List<String> globs, boolean asFull) implements Reload {}

  /** The files modified in {@code [from, to)}, a window at a time. */
  record Windows(Instant from, Instant to, Duration every) implements Reload {}

  /** Everything, into an emptied table; with {@code dropMissing}, even if rows are lost. */
  record All(boolean dropMissing) implements Reload {}
}
