package dev.landfall.catalog.merge;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.scan.LiveRows;
import dev.landfall.catalog.scan.StoredFile;
import dev.landfall.catalog.write.DeleteWriter;
import dev.landfall.catalog.write.PartitionedRows;
import dev.landfall.catalog.write.TableWriter;
import dev.landfall.catalog.write.WriteListener;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The files that carry out a plan, written but not yet committed. */
public final class Changes {
  /** Copy-on-write sets down the survivors of about this many bytes of data files at a time. */
  private static final long REWRITE_BYTES = 256L << 20;

  private final Stage stage;
  private final LiveRows live;
  private final @Nullable Long plannedOn;
  private final List<DataFile> added = new ArrayList<>();
  private final List<StoredFile> dropped = new ArrayList<>();
  private final List<StoredFile> marked = new ArrayList<>();
  private final List<DeleteFile> deletes = new ArrayList<>();

  private Changes(Stage stage, LiveRows live) {
    this.stage = stage;
    this.live = live;
    Snapshot snapshot = stage.table.currentSnapshot();
    plannedOn = snapshot == null ? null : snapshot.snapshotId();
  }

  public static Changes write(Stage stage, Plan plan, Stored stored, boolean copyOnWrite) {
    Changes changes = new Changes(stage, stored.live());
    if (!stage.layout.keyed()) {
      changes.write(plan, copyOnWrite, WriteListener.NONE);
      return changes;
    }
    try (Indexes.Feed feed = stored.indexes().feedRows(stage.table, stage.layout)) {
      changes.write(plan, copyOnWrite, feed);
      feed.publish();
    }
    return changes;
  }

  private void write(Plan plan, boolean copyOnWrite, WriteListener listener) {
    TableWriter writer = new TableWriter(stage.workshop, stage.table, listener);
    added.addAll(writer.write(stage.rows, plan.choose()));
    List<DeleteWriter.Positions> partly = new ArrayList<>();
    for (Removals.Rows rows : plan.removals().all()) {
      StoredFile file = rows.file();
      RoaringBitmap gone = RoaringBitmap.or(live.deleted(stage.table, file), rows.positions());
      boolean emptied = gone.getLongCardinality() == file.data().recordCount();
      (emptied || copyOnWrite ? dropped : marked).add(file);
      if (!emptied) {
        partly.add(new DeleteWriter.Positions(file.data(), gone));
      }
    }
    if (copyOnWrite) {
      copySurvivors(partly, writer);
    } else {
      markDeleted(partly);
    }
  }

  private void markDeleted(List<DeleteWriter.Positions> files) {
    deletes.addAll(DeleteWriter.write(stage.workshop, stage.table, files));
    Map<String, DeleteFile> byTarget =
        deletes.stream()
            .collect(
                Collectors.toMap(ContentFileUtil::referencedDataFileLocation, delete -> delete));
    files.forEach(
        file ->
            live.remember(
                new StoredFile(
                    file.file(), List.of(requireNonNull(byTarget.get(file.file().location())))),
                file.deleted()));
  }

  private void copySurvivors(List<DeleteWriter.Positions> files, TableWriter writer) {
    List<DeleteWriter.Positions> byPartition =
        files.stream()
            .sorted(Comparator.comparing(file -> file.file().partition().toString()))
            .toList();
    for (int from = 0, to = 0; from < files.size(); from = to) {
      for (long bytes = 0; to < files.size() && bytes < REWRITE_BYTES; to++) {
        bytes += byPartition.get(to).file().fileSizeInBytes();
      }
      try (PartitionedRows survivors =
          new PartitionedRows(stage.workshop, stage.table.spec(), stage.layout.fields)) {
        stage
            .workshop
            .workers()
            .forEach(
                byPartition.subList(from, to),
                file ->
                    LiveRows.readAt(
                        stage.table,
                        file.file(),
                        stage.layout.schema,
                        RoaringBitmap.flip(file.deleted(), 0, file.file().recordCount()),
                        (rows, positions) -> survivors.add(rows)));
        added.addAll(writer.write(survivors));
      }
    }
  }

  /**
   * The update of a table that is the one planned on, or a later state of it.
   *
   * @param readsTable whether the plan depends on what the table held, so that any other change of
   *     rows conflicts with it
   */
  public SnapshotUpdate<?> updateOf(Table table, boolean readsTable) {
    if (dropped.isEmpty() && marked.isEmpty() && (added.isEmpty() || !readsTable)) {
      AppendFiles append = table.newAppend();
      added.forEach(append::appendFile);
      return append;
    }
    RowDelta delta = table.newRowDelta();
    added.forEach(delta::addRows);
    deletes.forEach(delta::addDeletes);
    dropped.forEach(file -> delta.removeRows(file.data()));
    Stream.concat(dropped.stream(), marked.stream())
        .flatMap(file -> file.ownDeletes().stream())
        .forEach(delta::removeDeletes);
    if (plannedOn != null) {
      delta.validateFromSnapshot(plannedOn);
    }
    return delta
        .validateDataFilesExist(marked.stream().map(StoredFile::location).toList())
        .validateDeletedFiles()
        .validateNoConflictingDeleteFiles()
        .validateNoConflictingDataFiles();
  }
}
