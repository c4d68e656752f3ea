package dev.landfall.daemon.compare;

import java.util.LongSummaryStatistics;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/** How the rows of a file's new version relate to those of the one before. */
public final class VersionDiff {
  /** An edit of a file with fewer rows can change them all. */
  public static final int FEWEST_ROWS = 20;

  private final VersionSample before;
  private final VersionSample after;
  private final LongSummaryStatistics lost = new LongSummaryStatistics();
  private final LongSummaryStatistics gained = new LongSummaryStatistics();
  private final LongSummaryStatistics keptBefore = new LongSummaryStatistics();
  private final LongSummaryStatistics keptAfter = new LongSummaryStatistics();

  /** Whether every row before the new version's last line is there as it was, and that one too. */
  private boolean sameUpToLast = true;

  private boolean sameLast = true;

  VersionDiff(VersionSample before, VersionSample after) {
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

  /**
   * Whether it is a small file that was edited, which may change every row. An emptied file is
   * none, and nor is a log that has started again.
   */
  public boolean isEdit(boolean ofLog) {
    return before.count < FEWEST_ROWS && after.count > 0 && (!ofLog || sharesRows());
  }

  /**
   * For a shorter text without a final line end: whether it has lost its end.
   *
   * @param unusual whether that way to end is new to the file, or leaves a row short
   */
  public boolean breaksOffInARow(boolean unusual) {
    boolean fewer = after.count < before.count;
    boolean onlyAtEnd =
        sameUpToLast
            && (after.lastLine < before.lastLine
                || (after.lastLine == before.lastLine && after.lastRow != before.lastRow));
    return (onlyAtEnd && (unusual || fewer))
        || (unusual && fewer && (before.count >= FEWEST_ROWS || sharesRows()))
        || breaksOffAfterARow();
  }

  /** Whether it lacks a run of last rows, and is otherwise much as it was. */
  public boolean breaksOffAfterARow() {
    long fewer = before.count - after.count;
    boolean lacksEnd = before.count >= FEWEST_ROWS && after.lastLine < before.lastLine && fewer > 1;
    boolean untouched = sameUpToLast && sameLast && (sharesRows() || after.count == 0);
    // Rows that were taken out further up would have moved the last ones.
    boolean edited =
        keptBefore.getCount() > gained.getCount()
            && lost.getMax() > keptBefore.getMax()
            && 20 * (before.lastLine - keptBefore.getMax()) > before.lastLine
            && keptBefore.getMax() <= after.lastLine + fewer / 2;
    return lacksEnd && (untouched || edited);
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
    return kept >= 0.5 || (5 * after.count >= 4 * before.count && keepsValues());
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
  private boolean anyTimes(BiPredicate<VersionSample.Values, VersionSample.Values> test) {
    return IntStream.range(0, before.columns.size())
        .filter(i -> before.columns.get(i).hasTimes() && after.columns.get(i).hasTimes())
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
    boolean byFirst = !before.columns.isEmpty() && tellsRowsApart(before.columns.get(0).hashes);
    for (int i = 0; i < before.columns.size(); i++) {
      HashSample was = before.columns.get(i).hashes;
      // Where the first column names the rows, a value stands only if it is still that row's.
      double share =
          byFirst && i > 0
              ? before.columns.get(i).byFirst.shareIn(after.columns.get(i).byFirst)
              : was.shareIn(after.columns.get(i).hashes);
      if (!identified && tellsRowsApart(was)) {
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

  private boolean tellsRowsApart(HashSample values) {
    return values.distinct() >= 0.85 * (double) before.count;
  }
}
