package dev.landfall.daemon.load;

import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.merge.UnfitException;
import dev.landfall.catalog.table.Batch;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.NotDataException;
import dev.landfall.daemon.read.Evidence;
import dev.landfall.daemon.read.Names;
import dev.landfall.daemon.read.ReadResult;
import dev.landfall.daemon.read.Reject;
import dev.landfall.daemon.read.Shape;
import dev.landfall.daemon.source.FileChangedException;
import dev.landfall.daemon.source.UnreadableFileException;
import java.io.Closeable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Reads a batch's files into one stage, on all cores. A file is read straight into the table's
 * types. If one outgrows them, the types are widened and the files read again, until all agree: so
 * the usual batch takes one pass, and the types still hold for every value.
 */
final class Reading implements Closeable {
  /** A file that still outgrows the types after this many tries would never stop. */
  private static final int MOST_TRIES = 12;

  /** Rewriting a larger table for one column waits for approval. */
  private static final long LARGEST_REWRITE = 2L << 30;

  private final Loader loader;
  private final TableConfig config;
  private final Batch batch;
  private final List<Job> jobs;
  private final Shape committed;
  private final Set<String> storedUntyped;
  private final Map<String, Boolean> wideLongs = new HashMap<>();
  private final int[] tries;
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
    tries = new int[jobs.size()];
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
      Shape next = fold();
      boolean sameColumns =
          next.fields().equals(shape.fields()) && next.dateOrders().equals(shape.dateOrders());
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
    jobs.forEach(job -> job.done = null);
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
          fail(job, String.valueOf(e.getMessage()));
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
      TableConfig.Watermark watermark = config.watermark();
      watermarks =
          watermark == null
              ? null
              : new Watermarks(
                  watermark,
                  shape,
                  loader.table().manifest().watermarks(),
                  loader.table().workshop().nowMicros());
      load = batch.load(Shapes.definition(config, shape, storedUntyped), jobs.size());
    } catch (UnfitException e) {
      List<Job> suspects = alive().filter(job -> job.evidence != null).toList();
      // With no file to blame, the configuration does not fit the table.
      if (suspects.isEmpty()) {
        throw new UsageException(e.getMessage() + ".", e);
      }
      fail(suspects.get(suspects.size() - 1), String.valueOf(e.getMessage()));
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
    List<String> sequenceBy =
        config.merge().mode() == MergeConfig.Mode.MIRROR ? config.merge().sequenceBy() : List.of();
    int dateColumn = sequenceBy.isEmpty() ? -1 : Names.find(Shapes.names(shape), sequenceBy.get(0));
    Intake.Round round =
        new Intake.Round(
            shape,
            load == null ? null : load.stage(),
            batch.rejects(),
            dateColumn,
            loader.checkpoint());
    if (load == null) {
      // Until one file has shown some columns, all the others would only say the same.
      for (int i = 0;
          i < unread.size()
              && (i == 0 || !unread.get(i - 1).isAlive() || unread.get(i - 1).done != null);
          i++) {
        read(unread.get(i), round);
      }
    } else if (watermarks != null) {
      unread.forEach(job -> read(job, round));
    } else {
      loader.table().workshop().workers().forEach(unread, job -> read(job, round));
    }
  }

  private void read(Job job, Intake.Round round) {
    loader.checkpoint().run();
    withSource(
        job,
        () -> {
          try {
            Intake intake = new Intake(round, job, job.intake, gates(job));
            job.intake = intake;
            ReadResult result =
                loader
                    .reader()
                    .read(job.content, job.pathColumns, shape, job.evidence, job.afterLine, intake);
            job.content.rethrowTrouble();
            if (result instanceof ReadResult.Done done) {
              finish(job, done);
            } else {
              outgrow(job, ((ReadResult.Outgrown) result).evidence());
            }
          } catch (BadFileException | UnfitException e) {
            job.content.rethrowTrouble();
            fail(job, String.valueOf(e.getMessage()));
          } catch (NotDataException e) {
            job.content.rethrowTrouble();
            job.drop(FileStatus.SKIPPED, String.valueOf(e.getMessage()));
          }
        });
    job.content.release();
  }

  private void outgrow(Job job, Evidence evidence) {
    job.evidence = evidence;
    if (++tries[job.place] > MOST_TRIES) {
      throw new BadFileException(
          "its values keep calling for other types; declare the columns' types under columns");
    }
  }

  private void finish(Job job, ReadResult.Done done) {
    job.sha256 = job.content.sha256();
    Intake intake = job.intake();
    long read = intake.taken + intake.skipped + intake.rejected() + done.filtered() + job.afterLine;
    Reject first = intake.firstReject;
    if (first != null
        && (intake.rejected() == read
            || !config.quality().maxRejects().allows(intake.rejected(), read))) {
      job.failedByRejects = true;
      throw new BadFileException(
          (intake.rejected() == read
                  ? "every row is rejected"
                  : intake.rejected()
                      + " of its "
                      + read
                      + " rows are rejected, more than max-rejects allows")
              + "; the first is on line "
              + first.line()
              + (first.column() == null ? "" : ", column " + first.column())
              + ": "
              + first.reason()
              + ". See `landfall rejects "
              + config.name()
              + "`");
    }
    job.done = done;
    if (watermarks != null) {
      watermarks.advance(intake.moved());
    }
  }

  private Supplier<Watermarks.@Nullable Gate> gates(Job job) {
    Watermarks current = watermarks;
    FileRecord.Applied loaded = job.candidate.loaded();
    if (current == null) {
      return () -> null;
    }
    if (loaded == null) {
      return current::gate;
    }
    Map<String, String> then = loader.table().manifest().watermarksBefore(loaded.firstTurn());
    return () -> current.gate(then);
  }

  /** Hashing the file also shows whether it was only cut short by a writer at work. */
  private void fail(Job job, String reason) {
    withSource(
        job,
        () -> {
          job.sha256 = job.content.sha256();
          job.drop(FileStatus.FAILED, reason);
        });
  }

  /** Runs work that reads the file. Trouble with this one file ends only its job. */
  static void withSource(Job job, Runnable work) {
    try {
      try {
        work.run();
      } catch (RuntimeException e) {
        job.content.rethrowTrouble();
        throw e;
      }
    } catch (FileChangedException e) {
      job.outOfReach = true;
      job.postpone("it changed or vanished while it was read");
    } catch (UnreadableFileException e) {
      job.sha256 = null;
      job.drop(FileStatus.FAILED, String.valueOf(e.getMessage()));
    }
  }

  @Override
  public void close() {
    if (load != null) {
      load.close();
    }
  }
}
