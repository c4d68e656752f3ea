package dev.landfall.daemon.load;

import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.merge.Staging;
import dev.landfall.catalog.merge.UnfitException;
import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.catalog.rows.ValueText;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.fetch.ContentProbe;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.NotDataException;
import dev.landfall.daemon.read.Names;
import dev.landfall.daemon.read.ReadResult;
import dev.landfall.daemon.read.RowReader;
import dev.landfall.daemon.read.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads files into one shape, on the driver or on an executor, and leaves in each job how that
 * went. Thread-safe where there is no watermark.
 */
record Pass(
    TableConfig config,
    RowReader reader,
    ContentProbe probe,
    Intake.Round round,
    @Nullable Watermarks watermarks) {
  /** A file that still outgrows the types after this many tries would never stop. */
  private static final int MOST_TRIES = 12;

  void read(Job job) {
    round.checkpoint().run();
    job.withSource(
        () -> {
          try {
            Intake intake =
                new Intake(
                    round, job.readings, job.path(), job.time, () -> gate(job), Staging.Input::add);
            ReadResult result =
                reader.read(
                    job.content,
                    job.pathColumns,
                    round.shape(),
                    job.evidence,
                    job.afterLine,
                    intake);
            job.content.rethrowTrouble();
            if (job.retracts()) {
              intake.delete(retraction(job));
            }
            job.haul = intake.haul();
            if (result instanceof ReadResult.Done done) {
              finish(job, done);
            } else {
              job.evidence = ((ReadResult.Outgrown) result).evidence();
              requireFewTries(++job.tries);
            }
          } catch (BadFileException | UnfitException e) {
            job.content.rethrowTrouble();
            job.fail(String.valueOf(e.getMessage()));
          } catch (NotDataException e) {
            job.content.rethrowTrouble();
            job.drop(FileStatus.SKIPPED, String.valueOf(e.getMessage()));
          }
        });
    job.content.release();
  }

  /** The keys that a corrected file has lost. */
  private RowBatch retraction(Job job) {
    List<String> names = round.shape().names();
    List<String> key = config.merge().key();
    List<Column> columns = new ArrayList<>();
    for (Shape.Field field : round.shape().fields()) {
      int part =
          IntStream.range(0, key.size())
              .filter(i -> Names.find(names, key.get(i)) == names.indexOf(field.name()))
              .findFirst()
              .orElse(-1);
      Column column = Column.of(field.type(), job.retracted.size());
      job.retracted.forEach(
          lost -> column.add(part < 0 ? null : ValueText.parse(field.type(), lost.get(part))));
      columns.add(column);
    }
    return RowBatch.of(columns);
  }

  private Watermarks.@Nullable Gate gate(Job job) {
    return watermarks == null
        ? null
        : job.marksBefore == null ? watermarks.gate() : watermarks.gate(job.marksBefore);
  }

  static void requireFewTries(int tries) {
    if (tries > MOST_TRIES) {
      throw new BadFileException(
          "its values keep calling for other types; declare the columns' types under columns");
    }
  }

  private void finish(Job job, ReadResult.Done done) {
    job.sha256 = job.content.sha256();
    job.unpacked = probe.digestOf(job.content);
    Haul haul = job.haul();
    String failure = haul.tooManyRejects(config, done.filtered() + job.afterLine);
    if (failure != null) {
      job.failedByRejects = true;
      throw new BadFileException(failure);
    }
    job.done = done;
    if (watermarks != null) {
      watermarks.advance(haul.moved());
    }
  }
}
