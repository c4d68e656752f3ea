package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.commit.Cursor;
import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.table.ManagedTable;
import dev.landfall.daemon.choose.Candidate;
import dev.landfall.daemon.choose.PathKinship;
import dev.landfall.daemon.compare.FileVersions;
import dev.landfall.daemon.compare.VersionDiff;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.config.SourceConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.read.Reject;
import dev.landfall.daemon.read.RowSink;
import dev.landfall.daemon.read.Shape;
import dev.landfall.daemon.read.TypedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** Compares a batch's changed files with their stored rows, where a guard will want to know. */
final class ChangedFiles {
  /** Bounds the memory of the samples that are taken in one scan of the table. */
  private static final long WEIGHT_OF_A_SCAN = 200_000;

  private final Loader loader;
  private final TableConfig config;
  private final Shape shape;
  private final boolean upserts;

  ChangedFiles(Loader loader, Shape shape) {
    this.loader = loader;
    this.config = loader.config();
    this.shape = shape;
    upserts =
        config.merge().loadMode().changesNamedKeys()
            && config.merge().cdc() == MergeConfig.Cdc.NONE;
  }

  /** Leaves the result in each job. The jobs must have been read in this shape. */
  void compare(List<Job> jobs) {
    Set<String> copied =
        jobs.stream()
            .filter(job -> job.candidate.cause() == Candidate.Cause.COPY)
            .map(job -> requireNonNull(job.candidate.known()).copyOf())
            .collect(Collectors.toSet());
    List<Job> some = new ArrayList<>();
    long weight = 0;
    for (Job job : jobs) {
      if (job.isAlive() && job.change == null && job.isNewVersion() && isWorthIt(job, copied)) {
        some.add(job);
        weight +=
            FileVersions.weight(
                requireNonNull(job.candidate.loaded()).details().rows(), shape.fields().size());
      }
      if (weight > WEIGHT_OF_A_SCAN) {
        compareInOneScan(some);
        some.clear();
        weight = 0;
      }
    }
    if (!some.isEmpty()) {
      compareInOneScan(some);
    }
  }

  private boolean isWorthIt(Job job, Set<String> copied) {
    FileRecord.Details loaded = requireNonNull(job.candidate.loaded()).details();
    boolean small =
        loaded.rows() >= 0
            && loaded.rows() < VersionDiff.FEWEST_ROWS
            && !loaded.grown()
            && !PathKinship.isLog(job.path());
    return job.hasShrunk()
        || upserts
        || (config.merge().loadMode().keepsRowsByFile()
            && (copied.contains(job.path())
                || PathKinship.isRotated(job.path())
                || (config.source().onChange() == null && (!small || job.haul().taken() == 0))));
  }

  private void compareInOneScan(List<Job> jobs) {
    ManagedTable table = loader.table();
    List<String> key =
        upserts ? Shapes.definition(config, shape, Set.of()).rules().key() : List.of();
    try (FileVersions versions =
        new FileVersions(table.table(), table.live(), table.workshop(), key)) {
      List<FileVersions.Pair> pairs =
          jobs.stream()
              .map(
                  job ->
                      versions.add(
                          FileRecord.spans(job.path(), requireNonNull(job.candidate.loaded())),
                          shape.names()))
              .toList();
      versions.readStored();
      table
          .workshop()
          .workers()
          .forEach(
              IntStream.range(0, jobs.size()).boxed().toList(),
              i -> read(jobs.get(i), pairs.get(i)));
      versions.matchKeys();
      for (int i = 0; i < jobs.size(); i++) {
        FileVersions.Pair pair = pairs.get(i);
        // A rotation that no poll saw has put the next generation here.
        jobs.get(i).rotated |=
            config.merge().loadMode().keepsRowsByFile()
                && PathKinship.isRotated(jobs.get(i).path())
                && pair.diff().rowsAfter() > 0
                && !pair.diff().sharesRows()
                && !pair.diff().isCorrection();
        jobs.get(i).change =
            new VersionChange(
                pair.diff(), pair.storedKeys(), pair.lostKeys(), retractable(jobs.get(i), pair));
      }
    }
  }

  private void read(Job job, FileVersions.Pair pair) {
    if (pair.storedRows() == 0) {
      return;
    }
    List<Integer> columns = pair.columns().stream().map(shape.names()::indexOf).toList();
    RowSink sink =
        new RowSink() {
          @Override
          public void accept(TypedRows rows) {
            loader.checkpoint().run();
            pair.incoming()
                .accept(
                    columns.stream().map(rows.values()::column).toList(),
                    rows.values().size(),
                    rows::line);
          }

          @Override
          public void reject(Reject reject) {}

          @Override
          public void restart() {
            pair.restart();
          }
        };
    job.withSource(
        () -> loader.reader().read(job.content, job.pathColumns, shape, job.evidence, 0, sink));
    job.content.release();
  }

  private @Nullable List<List<String>> retractable(Job job, FileVersions.Pair pair) {
    if (config.source().onChange() != SourceConfig.OnChange.RETRACT
        || pair.lostKeys() > FileVersions.MOST_RETRACTED) {
      return null;
    } else if (pair.lostKeys() == 0) {
      return List.of();
    }
    long since =
        FileRecord.spans(job.path(), requireNonNull(job.candidate.loaded())).get(0).since();
    Snapshot before =
        StreamSupport.stream(
                SnapshotUtil.currentAncestors(loader.table().table()).spliterator(), false)
            .filter(
                snapshot ->
                    Optional.ofNullable(Cursor.of(snapshot))
                        .filter(cursor -> cursor.loadedAt() < since)
                        .isPresent())
            .findFirst()
            .orElse(null);
    return before != null && !job.candidate.isApproved() && pair.hadLostKey(before)
        ? null
        : pair.findLostKeys();
  }
}
