package dev.landfall.catalog.history;

import dev.landfall.catalog.scan.StoredFile;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.expressions.Expression;
import org.jspecify.annotations.Nullable;

/**
 * A table at one point of its history, with the columns that it had then.
 *
 * @param snapshot null before the first commit, when there are no rows
 */
public record TableState(Table table, @Nullable Snapshot snapshot, Schema schema) {
  private static final Comparator<StoredFile> OLDEST_FIRST =
      Comparator.<StoredFile>comparingLong(
              file -> Objects.requireNonNullElse(file.data().dataSequenceNumber(), 0L))
          .thenComparing(StoredFile::location);

  public static TableState at(Table table, @Nullable Snapshot snapshot) {
    Schema then =
        snapshot == null || snapshot.schemaId() == null
            ? null
            : table.schemas().get(snapshot.schemaId());
    return new TableState(table, snapshot, then == null ? table.schema() : then);
  }

  public static TableState now(Table table) {
    return new TableState(table, table.currentSnapshot(), table.schema());
  }

  /** The files that may hold rows matching the filter, oldest first. */
  public List<StoredFile> files(Expression filter) {
    if (snapshot == null) {
      return List.of();
    }
    // Iceberg binds a filter on the current snapshot to the table's schema, not to the snapshot's.
    boolean current = snapshot.equals(table.currentSnapshot());
    TableScan scan = current ? table.newScan() : table.newScan().useSnapshot(snapshot.snapshotId());
    scan = schema.sameSchema(scan.schema()) ? scan.filter(filter) : scan;
    return StoredFile.plannedBy(scan).stream().sorted(OLDEST_FIRST).toList();
  }
}
