package dev.landfall.daemon.compare;

import java.util.LongSummaryStatistics;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/** How the rows of a file's new version relate to those of the one before. */
public final class VersionDiff {
  /** An edit of a file with fewer rows can change them all. */
  public static final int FEWEST_ROWS = 20;

  private final RowSample before;
  private final RowSample after;
  private final LongSummaryStatistics lost = new LongSummaryStatistics();
  private final LongSummaryStatistics gained = new LongSummaryStatistics();
  private final LongSummaryStatistics keptBefore = new LongSummaryStatistics();
  private final LongSummaryStatistics keptAfter = new LongSummaryStatistics();

  /** Whether every row before the new version's last line is there as it was, and that one too. */
  private boolean sameUpToLast = true;

  private boolean sameLast = true;

  VersionDiff(RowSample before, RowSample after) {
    this.before = before;
    this.after = after;
    before.rows.against(after.rows).forEach(this::compare);
    after
        .rows
        .against(before.rows)
        .forEach(
            (hash, line) ->
                (before.rows.lines.containsKey(hash) ? keptAfter : gained).accept(line));
  }

  private void compare(long hash, long line) {
    Long now = after.rows.lines.get(hash);
    (now == null ? lost : keptBefore).accept(line);
    boolean same = now != null && now == line;
    sameUpToLast &= same || line >= after.lastLine;
    sameLast &= same || line != after.lastLine;
  }

  public long rowsBefore() {
    return before.count;
  }

  public long rowsAfter() {
    return after.count;
  }

  public boolean sharesRows() {
    return keptBefore.getCount() > 0;
  }

  /** Whether it is the version before, but for rows at the end. */
  public boolean lacksLastRows() {
    return sameUpToLast
        && sameLast
        && after.lastLine < before.lastLine
        && (sharesRows() || after.count == 0);
  }

  /**
   * Whether it is the version before up to its own last row, which is not that one's last as it
   * was.
   */
  public boolean differsOnlyAtEnd() {
    return sameUpToLast
        && (after.lastLine < before.lastLine
            || (after.lastLine == before.lastLine && after.lastRow != before.lastRow));
  }

  /** Whether a column that had values has none now. */
  public boolean blanksAColumn() {
    return after.count > 0
        && IntStream.range(0, before.columns.size())
            .anyMatch(
                i ->
                    before.columns.get(i).hashes.distinct() > 0
                        && after.columns.get(i).hashes.distinct() == 0);
  }

  /** Whether it is about the same things, so that the rows which it lacks were meant to go. */
  public boolean isCorrection() {
    if (lost.getCount() == 0 || blanksAColumn()) {
      return lost.getCount() == 0;
    }
    double kept =
        (double) keptBefore.getCount() / (double) (keptBefore.getCount() + lost.getCount());
    if (slides(kept)
        || anyTimes((was, now) -> now.earliest > was.earliest && now.latest > was.latest)) {
      return false;
    } else if (kept >= 0.9) {
      return true;
    } else if (anyTimes(
        (was, now) ->
            4 * now.later >= after.count
                && now.later > 0
                && was.hashes.shareIn(now.hashes) <= 0.75)) {
      return false;
    }
    return kept >= 0.5 || keepsValues();
  }

  /** Rows have gone at one end, and others have come at the other, or many at the start. */
  private boolean slides(double kept) {
    boolean lostFirst = sharesRows() && lost.getMax() < keptBefore.getMin();
    boolean lostLast = sharesRows() && lost.getMin() > keptBefore.getMax();
    return gained.getCount() == 0
        ? lostFirst && kept < 0.9
        : (lostFirst && gained.getMin() > keptAfter.getMax())
            || (lostLast && gained.getMax() < keptAfter.getMin());
  }

  /** Only columns that have held times in both versions are asked about. */
  private boolean anyTimes(BiPredicate<RowSample.Values, RowSample.Values> test) {
    return IntStream.range(0, before.columns.size())
        .filter(
            i ->
                before.columns.get(i).latest != Long.MIN_VALUE
                    && after.columns.get(i).latest != Long.MIN_VALUE)
        .anyMatch(i -> test.test(before.columns.get(i), after.columns.get(i)));
  }

  /**
   * Most rows have changed. The first column that tells them apart must still name the same things,
   * and much of the rest must stand. If a value that all rows share has changed too, as a report's
   * day does, nearly all of the rest must.
   */
  private boolean keepsValues() {
    double weight = 0;
    double kept = 0;
    boolean identified = false;
    boolean otherHeading = false;
    for (int i = 0; i < before.columns.size(); i++) {
      HashSample was = before.columns.get(i).hashes;
      double share = was.shareIn(after.columns.get(i).hashes);
      if (!identified && was.distinct() >= 0.85 * (double) before.count) {
        identified = true;
        if (share < 0.5) {
          return false;
        }
      } else if (was.distinct() == 1 && share == 0 && after.columns.get(i).hashes.distinct() == 1) {
        otherHeading = true;
        continue;
      }
      weight += was.distinct();
      kept += share * was.distinct();
    }
    return weight > 0
        && kept / weight >= (otherHeading && before.count > 1 ? 0.9 : identified ? 0.4 : 2.0 / 3);
  }
}
