package dev.landfall.daemon.derive;

import dev.landfall.catalog.commit.Cursor;
import dev.landfall.catalog.table.Batch;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** Finds a place in the upstream's history, and tells what has happened since. */
final class Ancestry {
  /** The way from a place to the upstream's present. */
  sealed interface Way {}

  /** No row has come or gone. */
  record Unchanged() implements Way {}

  /** The rows then were those of this snapshot; none if it is null. */
  record Since(@Nullable Snapshot base) implements Way {}

  record Lost(String why) implements Way {}

  private static final String EXPIRED = "its place in the upstream's history has expired";
  private static final String UNDONE = "what it had read upstream was undone or reloaded";

  private Ancestry() {}

  static Way from(Place place, Table upstream) {
    if (!place.table().equals(upstream.uuid().toString())) {
      return new Lost("its upstream is another table now");
    }
    Long id = place.snapshot();
    if (id == null) {
      return upstream.currentSnapshot() == null ? new Unchanged() : new Since(null);
    }
    boolean changed = false;
    Snapshot oldest = null;
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(upstream)) {
      changed |= oldest != null && !keepsRows(oldest);
      if (snapshot.snapshotId() == id) {
        return changed ? new Since(snapshot) : new Unchanged();
      }
      if (snapshot.summary() != null && snapshot.summary().containsKey(Batch.OPERATION)) {
        return new Lost(UNDONE);
      }
      oldest = snapshot;
    }
    if (oldest != null && hasRowsOf(id, oldest, upstream)) {
      return changed ? new Since(oldest) : new Unchanged();
    }
    return new Lost(upstream.snapshot(id) == null ? EXPIRED : UNDONE);
  }

  /**
   * Whether only snapshots that changed no row lead from an expired one to this one. Earlier
   * metadata files still know those.
   */
  private static boolean hasRowsOf(long expired, Snapshot oldest, Table upstream) {
    Deque<TableMetadata.MetadataLogEntry> earlier =
        new ArrayDeque<>(((HasTableOperations) upstream).operations().current().previousFiles());
    TableMetadata metadata = null;
    for (Snapshot snapshot = oldest; snapshot != null && keepsRows(snapshot); ) {
      Long parent = snapshot.parentId();
      if (parent == null || parent == expired) {
        return parent != null;
      }
      try {
        while ((metadata == null || metadata.snapshot(parent) == null) && !earlier.isEmpty()) {
          metadata = TableMetadataParser.read(upstream.io(), earlier.removeLast().file());
        }
      } catch (NotFoundException cleanedUp) {
        return false;
      }
      snapshot = metadata == null ? null : metadata.snapshot(parent);
    }
    return false;
  }

  private static boolean keepsRows(Snapshot snapshot) {
    Map<String, String> summary = snapshot.summary();
    if (summary == null || summary.containsKey(Batch.OPERATION)) {
      return false;
    }
    // Not every engine writes counts, so only Landfall's own silence means that nothing was added.
    return DataOperations.REPLACE.equals(snapshot.operation())
        || (DataOperations.APPEND.equals(snapshot.operation())
            && summary.containsKey(Cursor.KEY)
            && "0".equals(summary.getOrDefault("added-data-files", "0")));
  }
}
