package dev.landfall.catalog.maintenance;

import java.time.Duration;
import java.util.function.ToLongFunction;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * How long things are kept. An adopted table loses snapshots and orphans only by the user's choice,
 * never by a default.
 *
 * @param keepSnapshots null unless the user has chosen: see {@link Retention}
 * @param setsSnapshotAge whether the user has chosen by Iceberg's table property instead
 * @param orphansAfter null unless the user has chosen
 * @param keepTombstones null for forever
 * @param awaited gives the least sequence number among the snapshots that followers still need
 */
public record RetentionPolicy(
    @Nullable Duration keepSnapshots,
    boolean setsSnapshotAge,
    @Nullable Duration orphansAfter,
    @Nullable Duration keepTombstones,
    ToLongFunction<TableMetadata> awaited) {
  static final Duration DEFAULT_ORPHANS_AFTER = Duration.ofDays(3);

  boolean choosesExpiry() {
    return keepSnapshots != null || setsSnapshotAge;
  }
}
