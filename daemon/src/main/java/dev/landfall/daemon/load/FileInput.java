package dev.landfall.daemon.load;

import dev.landfall.catalog.cluster.Cluster;
import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.merge.SpreadMerge;
import dev.landfall.catalog.merge.UnfitException;
import dev.landfall.catalog.table.Batch;
import dev.landfall.catalog.table.Definition;
import dev.landfall.daemon.choose.Candidate;
import dev.landfall.daemon.config.SourceConfig;
import dev.landfall.daemon.config.TableConfig;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A batch's files, read on this machine or on a cluster. */
final class FileInput implements BatchInput<Job> {
  /** Rewriting a larger table for one column waits for approval. */
  private static final long LARGEST_REWRITE = 2L << 30;

  private final Loader loader;
  private final TableConfig config;
  private final List<Job> jobs;

  FileInput(Loader loader, List<Job> jobs) {
    this.loader = loader;
    this.jobs = jobs;
    config = loader.config();
  }

  @Override
  public List<Job> units() {
    return jobs;
  }

  @Override
  public Batch.Load open(Batch batch, Definition definition) {
    return batch.load(definition, jobs.size(), alive().mapToLong(job -> job.content.size()).sum());
  }

  @Override
  public boolean blame(UnfitException cause) {
    Optional<Job> suspect = alive().filter(job -> job.evidence != null).reduce((a, last) -> last);
    suspect.ifPresent(job -> job.fail(cause));
    return suspect.isPresent();
  }

  @Override
  public boolean holdRewrite(List<String> rewrittenColumns) {
    Job cause = alive().filter(job -> job.widens && !job.isApproved()).findFirst().orElse(null);
    if (cause == null || rewrittenColumns.isEmpty() || loader.table().bytes() <= LARGEST_REWRITE) {
      return false;
    }
    cause.drop(
        FileStatus.HELD,
        "it needs a wider type for "
            + String.join(", ", rewrittenColumns)
            + ", which means rewriting the table's "
            + (loader.table().bytes() >> 20)
            + " MB; go ahead with `landfall approve "
            + config.name()
            + "`, or declare the type under columns to have such rows rejected");
    return true;
  }

  @Override
  public void read(List<Job> some, BatchReader<Job> reader) {
    if (reader.watermarks() != null) {
      some.forEach(this::recallWatermarks);
    }
    Cluster cluster = loader.table().cluster();
    if (cluster == null) {
      reader.readHere(some, new Pass(loader.reader(), loader.probe())::read);
      return;
    }
    Batch.Load load = reader.load();
    SpreadMerge merge = load == null ? null : (SpreadMerge) load.merge();
    new SpreadReading(loader, cluster, reader.batch(), reader.shape(), merge)
        .read(some, reader.watermarks());
  }

  /** A file that came before is judged as it was then. */
  private void recallWatermarks(Job job) {
    FileRecord.Applied loaded = job.candidate.loaded();
    boolean isNext =
        config.source().onChange() == SourceConfig.OnChange.APPEND
            && !job.grown
            && job.candidate.cause() != Candidate.Cause.MOVED
            && !job.isReloaded();
    if (loaded != null && !isNext) {
      job.marksBefore = loader.table().manifest().watermarksBefore(loaded.firstTurn());
    }
  }

  private Stream<Job> alive() {
    return jobs.stream().filter(Job::isAlive);
  }
}
