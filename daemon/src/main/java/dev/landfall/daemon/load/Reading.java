package dev.landfall.daemon.load;

import dev.landfall.catalog.cluster.Cluster;
import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.merge.LocalMerge;
import dev.landfall.catalog.merge.Merge;
import dev.landfall.catalog.merge.SpreadMerge;
import dev.landfall.catalog.merge.UnfitException;
import dev.landfall.catalog.table.Batch;
import dev.landfall.daemon.choose.Candidate;
import dev.landfall.daemon.config.SourceConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.read.Shape;
import java.io.Closeable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Reads a batch's files into one stage, on all cores or on a cluster. A file is read straight into
 * the table's types. If one outgrows them, the types are widened and the files read again, until
 * all agree: so the usual batch takes one pass, and the types still hold for every value.
 */
final class Reading implements Closeable {
  /** Rewriting a larger table for one column waits for approval. */
  private static final long LARGEST_REWRITE = 2L << 30;

  private final Loader loader;
  private final TableConfig config;
  private final Batch batch;
  private final List<Job> jobs;
  private final Shape committed;
  private final Set<String> storedUntyped;
  private final Map<String, Boolean> wideLongs = new HashMap<>();

  private Shape shape;
  private Batch.@Nullable Load load;
  private @Nullable Watermarks watermarks;
  private long aliveAtLastRound = -1;

  Reading(Loader loader, Batch batch, List<Job> jobs, Notes notes) {
    this.loader = loader;
    this.config = loader.config();
    this.batch = batch;
    this.jobs = jobs;
    committed = Shapes.committed(config, loader.table(), notes);
    storedUntyped = notes.untyped;
    shape = committed;
  }

  Shape committed() {
    return committed;
  }

  Shape shape() {
    return shape;
  }

  /** Null while the table has no column. */
  Batch.@Nullable Load load() {
    return load;
  }

  @Nullable Watermarks watermarks() {
    return watermarks;
  }

  /**
   * On return every file that is still alive has been read whole, in the types that those files
   * alone call for.
   */
  void settle() {
    while (true) {
      Shape next = loader.reader().complete(fold());
      boolean sameColumns = next.readsLike(shape);
      shape = next;
      // Which rows are late depends on which files came before.
      boolean shifted =
          config.watermark() != null
              && (alive().count() != aliveAtLastRound || alive().anyMatch(job -> job.done == null));
      if ((!sameColumns || shifted || (load == null && !shape.fields().isEmpty())) && !restage()) {
        continue;
      }
      List<Job> unread = alive().filter(job -> job.done == null).toList();
      if (unread.isEmpty()) {
        aliveAtLastRound = alive().count();
        return;
      }
      readRound(unread);
      aliveAtLastRound = alive().count();
    }
  }

  /** Gives up the stage, so that the next {@link #settle} reads everything again. */
  void discard() {
    close();
    load = null;
    for (Job job : jobs) {
      job.done = null;
      job.readings.onNewStage();
    }
  }

  private Stream<Job> alive() {
    return jobs.stream().filter(Job::isAlive);
  }

  private Shape fold() {
    Shape grown = committed;
    for (Job job : jobs) {
      if (job.isAlive() && job.evidence != null) {
        try {
          Shape before = grown;
          grown =
              loader
                  .reader()
                  .grow(
                      grown,
                      job.evidence,
                      path -> wideLongs.computeIfAbsent(path, loader.table()::mayHoldWideLongs));
          job.widens = changesType(before, grown);
        } catch (BadFileException e) {
          job.fail(String.valueOf(e.getMessage()));
        }
      }
    }
    return grown;
  }

  private boolean changesType(Shape before, Shape after) {
    if (before.fields().equals(after.fields())) {
      return false;
    }
    Map<String, Type> was = Shapes.leaves(before);
    Map<String, Type> now = Shapes.leaves(after);
    return Shapes.leaves(committed).keySet().stream()
        .anyMatch(path -> !Objects.equals(was.get(path), now.get(path)));
  }

  /** False if the shape cannot be had, and a file was dropped for it. */
  private boolean restage() {
    discard();
    watermarks = null;
    if (shape.fields().isEmpty()) {
      return true;
    }
    try {
      watermarks = Watermarks.of(config, shape, loader.table());
      load =
          batch.load(
              Shapes.definition(config, shape, storedUntyped),
              jobs.size(),
              alive().mapToLong(job -> job.content.size()).sum());
    } catch (UnfitException e) {
      List<Job> suspects = alive().filter(job -> job.evidence != null).toList();
      // With no file to blame, the configuration does not fit the table.
      if (suspects.isEmpty()) {
        throw new UsageException(e.getMessage() + ".", e);
      }
      suspects.get(suspects.size() - 1).fail(String.valueOf(e.getMessage()));
      return false;
    }
    return !holdLargeRewrite(load);
  }

  private boolean holdLargeRewrite(Batch.Load planned) {
    Job cause = alive().filter(job -> job.widens && !job.isApproved()).findFirst().orElse(null);
    if (cause == null
        || planned.rewrittenColumns().isEmpty()
        || loader.table().bytes() <= LARGEST_REWRITE) {
      return false;
    }
    cause.drop(
        FileStatus.HELD,
        "it needs a wider type for "
            + String.join(", ", planned.rewrittenColumns())
            + ", which means rewriting the table's "
            + (loader.table().bytes() >> 20)
            + " MB; go ahead with `landfall approve "
            + config.name()
            + "`, or declare the type under columns to have such rows rejected");
    return true;
  }

  private void readRound(List<Job> unread) {
    for (Job job : unread) {
      FileRecord.Applied loaded = job.candidate.loaded();
      boolean isNext =
          config.source().onChange() == SourceConfig.OnChange.APPEND
              && !job.grown
              && job.candidate.cause() != Candidate.Cause.MOVED
              && !job.isReloaded();
      if (watermarks != null && loaded != null && !isNext) {
        job.marksBefore = loader.table().manifest().watermarksBefore(loaded.firstTurn());
      }
    }
    if (load != null) {
      read(unread);
      return;
    }
    // Until one file has shown some columns, all the others would only say the same.
    for (Job job : unread) {
      read(List.of(job));
      if (job.isAlive() && job.done == null) {
        return;
      }
    }
  }

  private void read(List<Job> some) {
    int dateColumn = Shapes.dateColumn(config, shape);
    Merge merge = load == null ? null : load.merge();
    Cluster cluster = loader.table().cluster();
    if (cluster != null) {
      new SpreadReading(loader, cluster, batch, shape, dateColumn, (SpreadMerge) merge)
          .read(some, watermarks);
      return;
    }
    Intake.Round round =
        new Intake.Round(
            shape,
            merge == null ? null : ((LocalMerge) merge).staging(),
            batch.rejects().collector(),
            dateColumn,
            loader.checkpoint());
    Pass pass = new Pass(config, loader.reader(), loader.probe(), round, watermarks);
    if (watermarks == null) {
      loader.table().workshop().workers().forEach(some, pass::read);
    } else {
      some.forEach(pass::read);
    }
  }

  @Override
  public void close() {
    if (load != null) {
      load.close();
    }
  }
}
