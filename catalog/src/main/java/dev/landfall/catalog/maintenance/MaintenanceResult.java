package dev.landfall.catalog.maintenance;

import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;

/** What maintenance has done to one Iceberg table. */
public final class MaintenanceResult {
  /** The things counted. */
  public enum Count {
    FILES_COMPACTED,
    FILES_WRITTEN,
    DELETE_FILES_REMOVED,
    MANIFESTS_MERGED,
    SNAPSHOTS_EXPIRED,
    FILES_DELETED,
    ORPHANS_DELETED,
    ROWS_PRUNED;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final Map<Count, Long> counts = new EnumMap<>(Count.class);

  void add(Count count, long more) {
    counts.merge(count, more, Long::sum);
  }

  public long of(Count count) {
    return counts.getOrDefault(count, 0L);
  }
}
