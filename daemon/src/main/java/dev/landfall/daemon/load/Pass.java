package dev.landfall.daemon.load;

import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.merge.UnfitException;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.NotDataException;
import dev.landfall.daemon.read.Evidence;
import dev.landfall.daemon.read.ReadResult;
import dev.landfall.daemon.read.Reject;
import dev.landfall.daemon.read.RowReader;
import org.jspecify.annotations.Nullable;

/**
 * Reads files into one shape, on the driver or on an executor, and leaves in each job how that
 * went. Thread-safe where there is no watermark.
 */
record Pass(
    TableConfig config, RowReader reader, Intake.Round round, @Nullable Watermarks watermarks) {
  /** A file that still outgrows the types after this many tries would never stop. */
  private static final int MOST_TRIES = 12;

  void read(Job job) {
    round.checkpoint().run();
    job.withSource(
        () -> {
          try {
            Intake intake = new Intake(round, job, () -> gate(job));
            ReadResult result =
                reader.read(
                    job.content,
                    job.pathColumns,
                    round.shape(),
                    job.evidence,
                    job.afterLine,
                    intake);
            job.content.rethrowTrouble();
            job.haul = intake.haul();
            if (result instanceof ReadResult.Done done) {
              finish(job, done);
            } else {
              outgrow(job, ((ReadResult.Outgrown) result).evidence());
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

  private Watermarks.@Nullable Gate gate(Job job) {
    return watermarks == null
        ? null
        : job.marksBefore == null ? watermarks.gate() : watermarks.gate(job.marksBefore);
  }

  private static void outgrow(Job job, Evidence evidence) {
    job.evidence = evidence;
    if (++job.tries > MOST_TRIES) {
      throw new BadFileException(
          "its values keep calling for other types; declare the columns' types under columns");
    }
  }

  private void finish(Job job, ReadResult.Done done) {
    job.sha256 = job.content.sha256();
    Haul haul = job.haul();
    long read = haul.taken() + haul.skipped() + haul.rejected() + done.filtered() + job.afterLine;
    Reject first = haul.firstReject();
    if (first != null
        && (haul.rejected() == read
            || !config.quality().maxRejects().allows(haul.rejected(), read))) {
      job.failedByRejects = true;
      throw new BadFileException(
          (haul.rejected() == read
                  ? "every row is rejected"
                  : haul.rejected()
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
      watermarks.advance(haul.moved());
    }
  }
}
