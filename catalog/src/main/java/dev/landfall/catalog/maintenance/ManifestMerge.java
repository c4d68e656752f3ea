package dev.landfall.catalog.maintenance;

import dev.landfall.catalog.commit.Draft;
import java.util.List;
import java.util.function.Predicate;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableProperties;

/**
 * Merges small manifests. Iceberg does so as it commits, but only as often as a table's properties
 * say, and on an adopted table that may be never.
 */
final class ManifestMerge {
  private static final int MOST_WHEN_ASKED = 4;
  private static final int MOST = 32;

  private ManifestMerge() {}

  static void run(MaintainedTable subject, boolean thorough, MaintenanceResult tally) {
    Draft draft = subject.draft();
    Snapshot snapshot = draft.table().currentSnapshot();
    if (snapshot == null) {
      return;
    }
    long target =
        draft
            .metadata()
            .propertyAsLong(
                TableProperties.MANIFEST_TARGET_SIZE_BYTES,
                TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT);
    Predicate<ManifestFile> small = manifest -> manifest.length() < target / 2;
    List<ManifestFile> merged =
        snapshot.dataManifests(draft.table().io()).stream().filter(small).toList();
    long specs = merged.stream().map(ManifestFile::partitionSpecId).distinct().count();
    if (merged.size() > specs * (thorough ? MOST_WHEN_ASKED : MOST)
        && subject.commit(
            draft, table -> table.rewriteManifests().rewriteIf(small).clusterBy(file -> 0))) {
      tally.add(MaintenanceResult.Count.MANIFESTS_MERGED, merged.size());
    }
  }
}
