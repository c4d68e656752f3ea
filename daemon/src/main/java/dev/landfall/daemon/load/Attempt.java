package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.error.OutageException;
import dev.landfall.catalog.index.DamagedIndexException;
import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.manifest.RowSpan;
import dev.landfall.catalog.merge.Append;
import dev.landfall.catalog.merge.FileRows;
import dev.landfall.catalog.merge.Keyed;
import dev.landfall.catalog.merge.Mode;
import dev.landfall.catalog.merge.ReplacePartitions;
import dev.landfall.catalog.merge.RowCounts;
import dev.landfall.catalog.merge.UnfitException;
import dev.landfall.catalog.table.Batch;
import dev.landfall.daemon.choose.Candidate;
import dev.landfall.daemon.choose.Choice;
import dev.landfall.daemon.choose.Departures;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.config.SourceConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.fetch.Fetcher;
import dev.landfall.daemon.read.Names;
import dev.landfall.daemon.source.Listed;
import java.io.Closeable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One attempt at one batch, from the chosen files to the commit. */
final class Attempt implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Attempt.class);

  private final Loader loader;
  private final TableConfig config;
  private final Choice choice;
  private final Batch batch;
  private final Fetcher fetcher;
  private final List<FileRecord> withdrawn;
  private final List<FileRecord> records;
  private List<List<Job>> deliveries = List.of();
  private List<Job> jobs = List.of();

  Attempt(Loader loader, Choice choice) {
    this.loader = loader;
    this.config = loader.config();
    this.choice = choice;
    withdrawn = new ArrayList<>(choice.withdrawn());
    records = new ArrayList<>(choice.records());
    batch = loader.table().newBatch();
    fetcher =
        new Fetcher(
            loader.source(),
            choice.deliveries().stream()
                .flatMap(delivery -> delivery.files().stream())
                .map(Candidate::file)
                .toList(),
            loader.table().cluster() == null);
  }

  Outcome run() {
    deliveries = Jobs.of(loader, choice.deliveries(), fetcher, storedNotes());
    jobs = deliveries.stream().flatMap(List::stream).toList();
    try (Reading reading = new Reading(loader, batch, jobs, storedNotes())) {
      for (int damaged = 0; ; reading.discard()) {
        Judge judge = readAndJudge(reading);
        try {
          RowCounts counts = plan(reading, judge);
          if (counts != null) {
            return commit(reading, judge.notes, counts);
          }
        } catch (UnfitException e) {
          alive().stream()
              .filter(
                  job ->
                      e.concerns(job.place)
                          && (job.widens
                              || !e.concerns(-1)
                              || alive().stream().noneMatch(other -> other.widens)))
              .toList()
              .forEach(job -> job.drop(FileStatus.FAILED, String.valueOf(e.getMessage())));
        } catch (DamagedIndexException e) {
          if (++damaged > 1) {
            throw new OutageException(
                "the state folder "
                    + loader.table().workshop().stateDir()
                    + " does not keep what is written to it; check its disk.",
                e);
          }
        }
      }
    }
  }

  private Notes storedNotes() {
    return Notes.of(loader.table().manifest().notes());
  }

  private List<Job> alive() {
    return jobs.stream().filter(Job::isAlive).toList();
  }

  /**
   * A file that is dropped must leave no mark on the types or the watermark, so both steps repeat
   * until none is.
   */
  private Judge readAndJudge(Reading reading) {
    while (true) {
      reading.settle();
      int before = alive().size();
      alive().stream()
          .filter(job -> job.undated)
          .forEach(
              job ->
                  job.drop(
                      FileStatus.FAILED,
                      "in mode mirror, sequence-by must name a column of the file's path, and "
                          + config.merge().sequenceBy().get(0)
                          + " is none; set source.pattern, or remove sequence-by"));
      Judge judge = new Judge(config, storedNotes(), reading.committed(), reading.shape());
      judge.judge(deliveries);
      if (alive().size() == before
          && config.merge().mode() == MergeConfig.Mode.APPEND
          && config.source().duplicates() == SourceConfig.Duplicates.SKIP) {
        Copies.skip(loader, jobs, leaving().keySet());
      }
      if (alive().size() == before) {
        return judge;
      }
    }
  }

  /**
   * The files whose rows leave an append table, each with the time from which its rows were loaded.
   */
  private Map<String, Long> leaving() {
    Map<String, Long> leaving = new HashMap<>();
    withdrawn.forEach(file -> leaving.put(file.path(), requireNonNull(file.applied()).since()));
    for (Job job : jobs) {
      if (job.replacesRows(config)) {
        leaving.put(job.path(), requireNonNull(job.candidate.loaded()).since());
      }
    }
    return leaving;
  }

  private boolean changesRows(Reading reading) {
    return reading.load() != null && (!alive().isEmpty() || !leaving().isEmpty());
  }

  /** Null if a guard has held the batch's delivery. */
  private @Nullable RowCounts plan(Reading reading, Judge judge) {
    List<Job> loading = alive();
    RowCounts counts = new RowCounts();
    if (changesRows(reading)) {
      loading.stream()
          .map(job -> job.haul().rows())
          .filter(Objects::nonNull)
          .forEach(requireNonNull(reading.load()).merge()::accept);
      counts =
          requireNonNull(reading.load()).plan(mode(judge, loading), config.storage().copyOnWrite());
      boolean approved =
          loading.stream().anyMatch(Job::isApproved)
              || withdrawn.stream().anyMatch(Departures::isHeldRemoval);
      String excess = approved ? null : Guards.tripped(config, loader.table(), counts);
      if (excess != null) {
        Judge.hold(
            jobs.stream().filter(job -> job.isAlive() || job.replacesRows(config)).toList(),
            excess,
            config);
        jobs.forEach(
            job ->
                job.copyOf =
                    job.dropped != null && job.dropped.status() == FileStatus.SKIPPED
                        ? job.copyOf
                        : null);
        withdrawn.forEach(
            file -> records.add(Departures.hold(file, "it has gone, and " + excess, config)));
        withdrawn.clear();
        return null;
      }
    }
    for (Job job : loading) {
      job.haul().addTo(counts, job.done().filtered());
    }
    return counts;
  }

  private Mode mode(Judge judge, List<Job> loading) {
    return switch (config.merge().mode()) {
      case APPEND ->
          new Append(
              FileRows.of(
                  leaving().entrySet().stream()
                      .map(file -> new RowSpan(file.getKey(), file.getValue(), Long.MAX_VALUE))
                      .toList()));
      case UPSERT -> new Keyed(choice.whole(), null);
      case MIRROR -> new Keyed(true, judge.dateOf(loading));
      case REPLACE_PARTITIONS -> new ReplacePartitions();
    };
  }

  private Outcome commit(Reading reading, Notes notes, RowCounts counts) {
    List<Job> loaded = alive();
    Ledger ledger = new Ledger(config, loader.table().manifest(), batch);
    records.forEach(ledger::add);
    withdrawn.forEach(ledger::addWithdrawal);
    deliveries.forEach(delivery -> ledger.add(delivery, notes));
    List<Listed> settled =
        jobs.stream().filter(Job::isSettledForThisPoll).map(job -> job.candidate.file()).toList();
    jobs.stream()
        .filter(job -> job.isReloaded() && job.dropped != null && job.dropped.status() == null)
        .forEach(
            job ->
                LOG.warn(
                    "{}: {} is not reloaded: {}",
                    config.name(),
                    job.path(),
                    requireNonNull(job.dropped).reason()));
    if (ledger.recorded().isEmpty()) {
      return new Outcome.Idle(settled);
    }
    String watermark = loader.table().cursor().watermark();
    if (changesRows(reading)) {
      notes.arrangement = Shapes.arrangement(config);
      notes.untyped = reading.shape().untyped();
      notes.dateOrders = reading.shape().dateOrders();
      notes.conventions = reading.shape().conventions();
      Drift.note(storedNotes(), notes, reading.committed(), reading.shape(), loaded, counts);
      notes.drift.forEach(drift -> ledger.notice("drift: " + drift));
      Objects.requireNonNullElse(config.merge().updateColumns(), List.<String>of()).stream()
          .filter(name -> Names.find(reading.shape().names(), name) < 0)
          .forEach(
              name ->
                  ledger.notice(
                      "update-columns names " + name + ", which the table lacks; is it misspelt?"));
      watermark = reading.watermarks() == null ? null : reading.watermarks().greatest();
    }
    loader.checkpoint().run();
    boolean landed =
        batch.commit(
            changesRows(reading) ? reading.load() : null, notes.toJson(), watermark, counts);
    return !landed
        ? new Outcome.Overtaken()
        : new Outcome.Committed(
            batch.id().id(),
            ledger.recorded(),
            loaded.size(),
            counts,
            ledger.notices(),
            changesRows(reading) ? notes.drift : List.of(),
            settled);
  }

  @Override
  public void close() {
    fetcher.close();
    batch.close();
  }
}
