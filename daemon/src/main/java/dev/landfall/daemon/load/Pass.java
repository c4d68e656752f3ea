package dev.landfall.daemon.load;

import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.merge.Staging;
import dev.landfall.catalog.merge.UnfitException;
import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.catalog.rows.ValueText;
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
record Pass(RowReader reader, ContentProbe probe) {
  void read(Job job, Intake.Round round) {
    round.checkpoint().run();
    job.withSource(
        () -> {
          try {
            stage(job, round);
          } catch (BadFileException | UnfitException e) {
            job.content.rethrowTrouble();
            job.fail(e);
          } catch (NotDataException e) {
            job.content.rethrowTrouble();
            job.drop(FileStatus.SKIPPED, String.valueOf(e.getMessage()));
          }
        });
    job.content.release();
  }

  private void stage(Job job, Intake.Round round) {
    Intake intake =
        new Intake(
            round,
            job.readings,
            job.path(),
            job.time,
            () -> gate(job, round.watermarks()),
            Staging.Input::add);
    ReadResult result =
        reader.read(
            job.content, job.pathColumns, round.shape(), job.evidence, job.afterLine, intake);
    job.content.rethrowTrouble();
    if (job.retracts()) {
      intake.delete(retraction(job, round));
    }
    if (result instanceof ReadResult.Done) {
      job.sha256 = job.content.sha256();
      job.unpacked = probe.digestOf(job.content);
    }
    job.accept(result, intake, job.afterLine);
  }

  /** The keys that a corrected file has lost. */
  private static RowBatch retraction(Job job, Intake.Round round) {
    List<String> names = round.shape().names();
    List<String> key = round.config().merge().key();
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

  private static Watermarks.@Nullable Gate gate(Job job, @Nullable Watermarks watermarks) {
    return watermarks == null
        ? null
        : job.marksBefore == null ? watermarks.gate() : watermarks.gate(job.marksBefore);
  }
}
