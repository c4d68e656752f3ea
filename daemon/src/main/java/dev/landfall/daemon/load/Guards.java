package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.merge.RowCounts;
import dev.landfall.catalog.table.ManagedTable;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.config.QualityConfig;
import dev.landfall.daemon.config.TableConfig;
import org.jspecify.annotations.Nullable;

/** The guards that look at what a delivery would do to the table's rows. */
final class Guards {
  private static final double MIRROR_MAX_DELETED = 0.2;
  private static final long MIRROR_SMALLEST_TABLE = 100;

  private Guards() {}

  /** Why these changes are too many; null if they are not. */
  static @Nullable String tripped(TableConfig config, ManagedTable table, RowCounts counts) {
    QualityConfig.Guards guards = config.quality().guards();
    long deleted = counts.of(RowCounts.Outcome.DELETED) + counts.of(RowCounts.Outcome.REMOVED);
    long updated = counts.of(RowCounts.Outcome.UPDATED);
    boolean mirrorDefault =
        guards.maxDeleted() == null && config.merge().mode() == MergeConfig.Mode.MIRROR;
    if ((deleted == 0 || (guards.maxDeleted() == null && !mirrorDefault))
        && (updated == 0 || guards.maxUpdated() == null)) {
      return null;
    }
    long rows = table.countCurrentRows();
    Double maxDeleted =
        mirrorDefault && rows >= MIRROR_SMALLEST_TABLE
            ? Double.valueOf(MIRROR_MAX_DELETED)
            : guards.maxDeleted();
    if (exceeds(deleted, rows, maxDeleted)) {
      return excess("remove", deleted, rows, maxDeleted, "max-deleted");
    }
    return exceeds(updated, rows, guards.maxUpdated())
        ? excess("update", updated, rows, guards.maxUpdated(), "max-updated")
        : null;
  }

  /** A key may change several times in one file, but no more than all rows can. */
  private static boolean exceeds(long changed, long rows, @Nullable Double share) {
    return share != null && rows > 0 && (double) Math.min(changed, rows) / (double) rows > share;
  }

  private static String excess(
      String verb, long changed, long rows, @Nullable Double share, String setting) {
    return "it would "
        + verb
        + " "
        + changed
        + " of the table's "
        + rows
        + " rows, more than the "
        + Drift.percent(requireNonNull(share))
        + " of guards."
        + setting;
  }
}
