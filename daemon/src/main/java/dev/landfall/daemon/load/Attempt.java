package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.error.OutageException;
import dev.landfall.catalog.index.DamagedIndexException;
import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.manifest.RowOrigins;
import dev.landfall.catalog.manifest.RowSpan;
import dev.landfall.catalog.merge.FileRows;
import dev.landfall.catalog.merge.Mode;
import dev.landfall.catalog.merge.RowCounts;
import dev.landfall.catalog.merge.UnfitException;
import dev.landfall.catalog.table.Batch;
import dev.landfall.daemon.choose.Choice;
import dev.landfall.daemon.choose.Departures;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.fetch.Fetcher;
import dev.landfall.daemon.mode.LoadMode;
import dev.landfall.daemon.read.Names;
import dev.landfall.daemon.read.Shape;
import dev.landfall.daemon.source.Listed;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One attempt at one batch, from the chosen files to the commit. */
final class Attempt {
  private static final Logger LOG = LoggerFactory.getLogger(Attempt.class);

  private final Loader loader;
  private final TableConfig config;
  private final Choice choice;
  private final List<FileRecord> withdrawn;
  private final List<FileRecord> records;
  private final List<List<Job>> deliveries;
  private final List<Job> jobs;

  Attempt(Loader loader, Choice choice, Fetcher fetcher) {
    this.loader = loader;
    this.config = loader.config();
    this.choice = choice;
    withdrawn = new ArrayList<>(choice.withdrawn());
    records = new ArrayList<>(choice.records());
    deliveries = Jobs.of(loader, choice.deliveries(), fetcher, loader.target().notes());
    jobs = deliveries.stream().flatMap(List::stream).toList();
  }

  /** Goes round again whenever a file is dropped, and once for a damaged index. */
  Outcome run() {
    try (BatchLoader<Job> batch = new BatchLoader<>(loader.target(), new FileInput(loader, jobs))) {
      for (int damaged = 0; ; batch.discard()) {
        BatchState state = readAndCheck(batch);
        try {
          MergePlan plan = plan(batch, state);
          Guards.Objection objection =
              batch.changesRows() ? Guards.checkPlan(alive(), plan, state) : null;
          if (objection == null) {
            return commit(batch, state, plan.counts());
          } else if (objection.guard() instanceof RollbackGuard
              && choice.intent() == Choice.Intent.RELOAD) {
            return new Outcome.OutOfPlace(
                requireNonNull(RollbackGuard.earliest(alive(), state.stored.furthest, state))
                    .standing());
          }
          giveWay(objection.why());
        } catch (UnfitException e) {
          failConcerned(e);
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

  /** Where stored rows are at fault too, the files that widened a type are the cause. */
  private void failConcerned(UnfitException e) {
    boolean byWidening = e.concerns(-1) && alive().stream().anyMatch(job -> job.widens);
    alive().stream()
        .filter(job -> e.concerns(job.place) && (job.widens || !byWidening))
        .forEach(job -> job.drop(FileStatus.FAILED, String.valueOf(e.getMessage())));
  }

  private List<Job> alive() {
    return jobs.stream().filter(Job::isAlive).toList();
  }

  /**
   * A file that is dropped must leave no mark on the types or the watermark, so both steps repeat
   * until none is.
   */
  private BatchState readAndCheck(BatchLoader<Job> batch) {
    while (true) {
      BatchReader<Job> reader = batch.read(loader.target()::committed);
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
      Copies copies = new Copies(loader, choice, jobs);
      boolean appends = config.merge().loadMode().keepsRowsByFile();
      if (appends) {
        copies.findRotated();
      } else {
        copies.skip(Set.of());
      }
      new ChangedFiles(loader, reader.shape()).compare(jobs);
      if (startRetracting()) {
        continue;
      }
      BatchState state = new BatchState(loader, choice, jobs, reader.start(), reader.shape());
      if (truncates()) {
        state.startAnew();
      }
      Guards.check(deliveries, state);
      if (appends && alive().size() == before) {
        copies.skip(leaving().keySet());
      }
      if (alive().size() == before) {
        return state;
      }
    }
  }

  /** Whether some file must be read again, now with the deletes of the keys that it has lost. */
  private boolean startRetracting() {
    boolean any = false;
    for (Job job : alive()) {
      List<List<String>> lost = job.change == null ? null : job.change.retractable();
      if (lost != null && !lost.isEmpty() && !job.retracts()) {
        job.retracted = lost;
        job.done = null;
        any = true;
      }
    }
    return any;
  }

  /** The files whose rows leave an append table, each with where those rows are. */
  private Map<String, List<RowSpan>> leaving() {
    Map<String, List<RowSpan>> leaving = new HashMap<>();
    withdrawn.forEach(file -> leaving.put(file.path(), file.spans()));
    for (Job job : jobs) {
      if (job.replacesRows(config)) {
        leaving.put(
            job.path(), FileRecord.spans(job.path(), requireNonNull(job.candidate.loaded())));
      }
    }
    return leaving;
  }

  private MergePlan plan(BatchLoader<Job> batch, BatchState state) {
    List<Job> loading = alive();
    Batch.Load load = batch.reader().load();
    boolean changesRows = load != null && (!loading.isEmpty() || !leaving().isEmpty());
    RowCounts counts = batch.plan(changesRows ? operation(state) : null);
    for (Job job : loading) {
      // A key that is taken back is no row of the file.
      counts.add(RowCounts.Outcome.DELETED, -job.retracted.size());
      counts.add(RowCounts.Outcome.REMOVED, job.retracted.size());
    }
    return new MergePlan(counts, () -> displaced(requireNonNull(load)));
  }

  private List<FileRecord> displaced(Batch.Load load) {
    RowOrigins origins = new RowOrigins(loader.table().manifest());
    return load.merge().displaced().stream()
        .filter(origin -> origin.path() != null && origin.loadedAt() != null)
        .map(
            origin ->
                origins.fileOf(requireNonNull(origin.path()), requireNonNull(origin.loadedAt())))
        .filter(Objects::nonNull)
        .sorted(Comparator.comparing(FileRecord::path))
        .toList();
  }

  /**
   * A guard is against what the batch would do. Of several deliveries, the later half is left for
   * the next batch, until it is known which one to hold.
   */
  private void giveWay(String why) {
    List<List<Job>> loading =
        deliveries.stream()
            .filter(
                delivery ->
                    !Guards.alive(delivery).isEmpty() && !delivery.get(0).candidate.ridesAlong())
            .toList();
    if (loading.size() > 1 && choice.intent() == Choice.Intent.POLL) {
      int first = loading.get(loading.size() / 2).get(0).place;
      jobs.stream()
          .filter(
              job ->
                  job.place >= first && !job.candidate.ridesAlong() && !job.isSettledForThisPoll())
          .forEach(job -> job.postpone("it starts the next batch"));
      return;
    }
    Guards.drop(
        jobs.stream().filter(job -> job.isAlive() || job.replacesRows(config)).toList(),
        Disposition.of(FileStatus.HELD, why),
        config);
    withdrawn.forEach(
        file -> records.add(Departures.hold(file, "it has gone, and " + why, config)));
    withdrawn.clear();
  }

  /** Files are withdrawn from a keyed table only all at once, for a truncate of DMS's. */
  private boolean truncates() {
    return config.merge().keyed() && !withdrawn.isEmpty();
  }

  private Mode operation(BatchState state) {
    MergeConfig merge = config.merge();
    return merge
        .loadMode()
        .operation(
            new LoadMode.BatchFacts() {
              @Override
              public FileRows rowsOfReplacedFiles() {
                return FileRows.of(leaving().values().stream().flatMap(List::stream).toList());
              }

              @Override
              public boolean isFullExtract() {
                return truncates() || choice.intent() == Choice.Intent.FULL_EXTRACT;
              }

              @Override
              public @Nullable Object date() {
                // Files by name start their versions after the last, so a truncate ends none later.
                return truncates() && merge.history() && merge.sequenceBy().isEmpty()
                    ? DateTimeUtil.timestamptzFromMicros(state.stored.lastVersionTime + 1)
                    : state.dateOf(alive());
              }
            });
  }

  private Outcome commit(BatchLoader<Job> batch, BatchState state, RowCounts counts) {
    Ledger ledger =
        new Ledger(loader.target(), batch, choice.intent() == Choice.Intent.FULL_EXTRACT);
    Set<String> judged =
        jobs.stream()
            .filter(job -> !job.isLeftForLater())
            .map(Job::path)
            .collect(Collectors.toSet());
    records.stream()
        .filter(file -> file.status() != FileStatus.WAITING || !judged.contains(file.path()))
        .forEach(batch.update::add);
    withdrawn.forEach(ledger::addWithdrawal);
    deliveries.forEach(delivery -> ledger.add(delivery, state.notes));
    for (Job job : jobs) {
      if (job.isReloaded() && job.isLeftForLater()) {
        LOG.warn(
            "{}: {} is not reloaded: {}", config.name(), job.path(), job.disposition().reason());
      }
    }
    List<Listed> settled =
        jobs.stream().filter(Job::isSettledForThisPoll).map(job -> job.candidate.file()).toList();
    if (batch.update.isEmpty()) {
      return new Outcome.Idle(settled);
    }
    if (batch.changesRows()) {
      noteChanges(batch, state.notes, counts);
    }
    return batch.commit(state.notes.toJson(), settled);
  }

  /** Writes down what later batches must know of this one's rows, and tells what is new in them. */
  private void noteChanges(BatchLoader<Job> batch, Notes notes, RowCounts counts) {
    List<Job> loaded = alive();
    Shape shape = batch.reader().shape();
    batch.noteSchema(notes);
    boolean confirms =
        counts.of(RowCounts.Outcome.UNCHANGED) > 0 && meetsOthersKeys(loaded, counts);
    boolean deletes =
        counts.of(RowCounts.Outcome.DELETED) + counts.of(RowCounts.Outcome.REMOVED) > 0
            || (confirms && config.merge().cdc() != MergeConfig.Cdc.NONE);
    notes.lastConfirmed = confirms ? notes.furthest : notes.lastConfirmed;
    notes.lastDeleted = deletes ? notes.furthest : notes.lastDeleted;
    Drift.note(loader.target().notes(), notes, batch.reader().start(), shape, loaded, counts);
    notes.drift.forEach(batch.update::drift);
    for (String name :
        Objects.requireNonNullElse(config.merge().updateColumns(), List.<String>of())) {
      if (Names.find(shape.names(), name) < 0) {
        batch.update.notice(
            "update-columns names " + name + ", which the table lacks; is it misspelt?");
      }
    }
  }

  /** False if every stored key that the files name has its row from that very file. */
  private boolean meetsOthersKeys(List<Job> loaded, RowCounts counts) {
    long foreign = -counts.of(RowCounts.Outcome.INSERTED);
    for (Job job : loaded) {
      VersionChange change = job.change;
      if (!job.isReloaded() || job.candidate.loaded() == null || job.grown || job.isNewVersion()) {
        foreign +=
            job.haul().taken()
                - (change == null || job.succeeds(config)
                    ? 0
                    : change.storedKeys() - change.lostKeys());
      }
    }
    return foreign > 0;
  }
}
