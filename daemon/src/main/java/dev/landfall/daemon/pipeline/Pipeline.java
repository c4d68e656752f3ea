package dev.landfall.daemon.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.cluster.Cluster;
import dev.landfall.catalog.error.OutageException;
import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.table.ManagedTable;
import dev.landfall.catalog.work.Backoff;
import dev.landfall.catalog.work.Workshop;
import dev.landfall.daemon.choose.Candidate;
import dev.landfall.daemon.choose.Choice;
import dev.landfall.daemon.choose.Chooser;
import dev.landfall.daemon.choose.Listing;
import dev.landfall.daemon.config.SourceConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.fetch.LandedFile;
import dev.landfall.daemon.load.Loader;
import dev.landfall.daemon.load.Outcome;
import dev.landfall.daemon.load.Quarantine;
import dev.landfall.daemon.load.Shapes;
import dev.landfall.daemon.read.RowReader;
import dev.landfall.daemon.source.FileChangedException;
import dev.landfall.daemon.source.Listed;
import dev.landfall.daemon.source.Source;
import dev.landfall.daemon.source.UnreadableFileException;
import dev.landfall.daemon.upkeep.Upkeep;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One table's way from its source to its commits. */
public final class Pipeline implements Feed {
  private static final Logger LOG = LoggerFactory.getLogger(Pipeline.class);
  private static final Backoff RIVALS = new Backoff(Duration.ofMillis(10), Duration.ofMillis(500));

  private static final Duration GLANCE = Duration.ofMillis(50);

  /** In place of a batch id: the listing is out of date, whatever the cursor says. */
  private static final long STALE = -1;

  private final TableConfig config;
  private final Source source;
  private final ManagedTable table;
  private final Chooser chooser;
  private final Loader loader;
  private final Upkeep upkeep;
  private final Supervisor supervisor;
  private final Quarantine quarantine;
  private final Runnable checkpoint;
  private Duration listingTime = Duration.ZERO;

  /** The markers of the last listing. */
  private Map<String, Long> markers = Map.of();

  /** The batch at which the settings were last found to fit the table. */
  private long checked;

  /** Closing the pipeline closes the source. */
  public Pipeline(
      TableConfig config,
      Source source,
      Catalog catalog,
      Workshop workshop,
      Supervisor supervisor) {
    this(config, source, catalog, workshop, null, supervisor);
  }

  /** With a cluster, the rows never come to this machine. */
  public Pipeline(
      TableConfig config,
      Source source,
      Catalog catalog,
      Workshop workshop,
      @Nullable Cluster cluster,
      Supervisor supervisor) {
    this.config = config;
    this.supervisor = supervisor;
    this.source = new MeteredSource(source, supervisor::read);
    checkpoint = supervisor::checkpoint;
    table = new ManagedTable(catalog, config.name(), workshop, cluster);
    upkeep = new Upkeep(config, table, checkpoint);
    String cache =
        UUID.nameUUIDFromBytes((config.name() + " " + source.describe()).getBytes(UTF_8))
            .toString();
    chooser =
        new Chooser(
            config,
            workshop,
            cache,
            file -> {
              checkpoint.run();
              return new LandedFile(this.source, file, file.path());
            });
    loader =
        new Loader(
            config,
            this.source,
            chooser.rules(),
            new RowReader(config, workshop.scratch()),
            table,
            checkpoint);
    quarantine = new Quarantine(loader, workshop.stateDir().resolve("deaths").resolve(cache));
  }

  @Override
  public Duration listingTime() {
    return listingTime;
  }

  @Override
  public boolean poll(Request request, Summary total, Consumer<Summary> afterCommit) {
    if (request.reload() == null) {
      return loadDue(request, total, afterCommit);
    }
    table.refreshToWrite(request.trustManifest());
    total.update(table, Map.of());
    try (Reloading reloading =
        new Reloading(
            loader,
            chooser,
            commit -> {
              report(commit);
              total.add(commit);
            })) {
      reloading.run(request.reload(), listSettled());
    }
    table.refreshToWrite(false);
    Choice after =
        chooser.choose(list(), table.manifest(), path -> false, ConcurrentHashMap.newKeySet());
    if (!request.dryRun()) {
      takeAway(after, new HashSet<>());
    }
    Map<FileStatus, Integer> standing = new EnumMap<>(FileStatus.class);
    table.manifest().files().forEach(file -> standing.merge(file.status(), 1, Integer::sum));
    total.update(table, standing);
    table.tidy();
    return false;
  }

  private boolean loadDue(Request request, Summary total, Consumer<Summary> afterCommit) {
    Set<Listed> tried = ConcurrentHashMap.newKeySet();
    Set<Listed> takenAway = new HashSet<>();
    if (config.source().afterLoad() != SourceConfig.AfterLoad.KEEP && !request.dryRun()) {
      total.filesTakenAway();
    }
    Listing listing = null;
    Summary unreported = null;
    long ownBatch = 0;
    for (int overtaken = 0; ; ) {
      Summary next = new Summary(config.name());
      refresh(request);
      if (listing == null || table.cursor().batch() != ownBatch) {
        listing = list();
      }
      ownBatch = table.cursor().batch();
      Choice choice = chooser.choose(listing, table.manifest(), request.approved(), tried);
      if (!request.dryRun()) {
        Choice corrected = takeAway(choice, takenAway);
        // A file that stayed has changed since it was listed.
        ownBatch = corrected.equals(choice) ? ownBatch : STALE;
        choice = corrected;
      }
      supervisor.due(choice.backlog());
      total.update(table, choice.standing());
      if (unreported != null) {
        unreported.update(table, choice.standing());
        afterCommit.accept(unreported);
        table.tidy();
      }
      if (choice.isIdle()) {
        chooser.remember(listing, table.manifest(), tried, choice.settling());
        maintain(request);
        total.update(table, choice.standing());
        return choice.settling();
      }
      if (unreported != null && ownBatch != STALE) {
        unreported = null;
        maintain(request);
        refresh(request);
        if (table.cursor().batch() != ownBatch) {
          continue;
        }
      }
      checkpoint.run();
      if (!table.exists()) {
        loader.createTable();
        continue;
      }
      unreported = null;
      next.update(table, choice.standing());
      Choice chosen = choice;
      Outcome outcome =
          supervisor.inTurn(() -> request.dryRun() ? loader.load(chosen) : quarantine.load(chosen));
      if (outcome instanceof Outcome.Committed commit) {
        report(commit);
        total.add(commit);
        next.add(commit);
        tried.addAll(commit.settled());
        unreported = next;
        ownBatch = ownBatch == STALE ? STALE : commit.batch();
        overtaken = 0;
      } else if (outcome instanceof Outcome.Idle idle) {
        if (!tried.addAll(idle.settled())) {
          throw new IllegalStateException("a batch of " + config.name() + " made no progress");
        }
      } else {
        RIVALS.pause(++overtaken);
      }
    }
  }

  @Override
  public List<FileRecord> troubled() {
    return table.manifest().files().stream()
        .filter(file -> file.status().needsAttention())
        .toList();
  }

  private void maintain(Request request) {
    if (!request.dryRun()) {
      supervisor.inTurn(
          () -> {
            upkeep.whenDue();
            return true;
          });
    }
  }

  private void refresh(Request request) {
    if (table.refreshToWrite(request.trustManifest())) {
      LOG.warn(
          "{}: another engine has rolled the table back; the files of the abandoned snapshots count as not loaded",
          config.name());
    }
    if (table.cursor().batch() != checked || checked == 0) {
      Shapes.checkFits(config, table);
    }
    checked = table.cursor().batch();
  }

  /**
   * A listing is not one moment, so a marker vouches only for one that began after it was seen: an
   * earlier one may have missed files that landed before it.
   */
  private Listing list() {
    Map<String, Long> seen = markers;
    Listing listing = listOnce();
    if (seen.entrySet().containsAll(markers.entrySet()) || !hasUnloaded(listing)) {
      return listing;
    }
    Map<String, Long> first = new HashMap<>(markers);
    listing = listOnce();
    first.entrySet().retainAll(markers.entrySet());
    return listing.withMarkers(first);
  }

  private Listing listOnce() {
    long started = System.nanoTime();
    Listing listing = Listing.of(source, chooser.rules(), table.workshop()::nowMicros);
    listingTime = Duration.ofNanos(System.nanoTime() - started);
    markers = listing.markers();
    return listing;
  }

  private boolean hasUnloaded(Listing listing) {
    return listing.files().values().stream()
        .anyMatch(
            file -> {
              FileRecord known = table.manifest().file(file.path());
              return known == null
                  || known.status() != FileStatus.LOADED
                  || !Candidate.isVersion(file, known.seen());
            });
  }

  /** For a command that looks only once. */
  private Listing listSettled() {
    Listing listing = list();
    if (listing.files().values().stream()
        .filter(file -> !chooser.isQuiet(file, table.manifest(), listing))
        .toList()
        .isEmpty()) {
      return listing;
    }
    for (long end = System.nanoTime() + config.source().settle().toNanos();
        System.nanoTime() < end; ) {
      checkpoint.run();
      LockSupport.parkNanos(GLANCE.toNanos());
    }
    return list();
  }

  /**
   * Carries out {@code after-load}. Returns the choice to go on with, which first has the manifest
   * put right if a file stayed.
   */
  private Choice takeAway(Choice choice, Set<Listed> done) {
    List<Listed> changed = new ArrayList<>();
    for (Listed file : choice.takeAway()) {
      try {
        if (!done.add(file)) {
          continue;
        }
        if (config.source().moveTo() == null) {
          source.delete(file);
        } else {
          source.move(file, config.source().moveTo());
        }
      } catch (FileChangedException e) {
        changed.add(file);
      } catch (UnreadableFileException e) {
        throw new OutageException(
            file.path() + " is loaded, but after-load cannot take it away: " + e.getMessage(), e);
      }
    }
    // What is there now replaced the loaded version before we could take it: a correction, not a
    // new file.
    Map<String, Listed> present = changed.isEmpty() ? Map.of() : list().files();
    List<FileRecord> stayed =
        changed.stream()
            .filter(file -> present.containsKey(file.path()))
            .map(file -> requireNonNull(table.manifest().file(file.path())))
            .map(
                known ->
                    known.with(
                        known.rejected(), requireNonNull(known.applied()).withTakenAway(false)))
            .toList();
    return stayed.isEmpty() ? choice : choice.withOnly(stayed);
  }

  private void report(Outcome.Committed commit) {
    CommitLog.report(config.name(), commit);
  }

  @Override
  public void close() {
    loader.reader().close();
    table.close();
    source.close();
  }
}
