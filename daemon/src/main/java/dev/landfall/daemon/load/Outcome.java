package dev.landfall.daemon.load;

import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.merge.RowCounts;
import dev.landfall.daemon.files.FileOrder;
import dev.landfall.daemon.source.SourceFile;
import java.util.List;

/** How an attempt at a batch ended. */
public sealed interface Outcome {
  /**
   * The files that are left alone for the rest of the poll, since another reading would end the
   * same way.
   */
  default List<SourceFile> settled() {
    return List.of();
  }

  /**
   * It is committed.
   *
   * @param recorded the manifest's new rows
   * @param loaded the files whose rows were applied
   * @param notices for the user, each naming its file
   */
  record Committed(
      long batch,
      List<FileRecord> recorded,
      int loaded,
      RowCounts rows,
      List<String> notices,
      List<String> drift,
      List<SourceFile> settled)
      implements Outcome {}

  /** There was nothing new to say. */
  record Idle(List<SourceFile> settled) implements Outcome {}

  /** A reload would roll back rows of files after this place, and so has done nothing. */
  record OutOfPlace(FileOrder.Place place) implements Outcome {}

  /** A rival committed first; the source must be looked at again. */
  record Overtaken() implements Outcome {}
}
