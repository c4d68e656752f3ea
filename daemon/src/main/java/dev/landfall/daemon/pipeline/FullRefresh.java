package dev.landfall.daemon.pipeline;

import static dev.landfall.daemon.pipeline.FileNames.named;
import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.error.OutageException;
import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.manifest.Manifest;
import dev.landfall.catalog.merge.RowCounts;
import dev.landfall.catalog.table.ManagedTable;
import dev.landfall.daemon.choose.Candidate;
import dev.landfall.daemon.choose.Choice;
import dev.landfall.daemon.choose.Chooser;
import dev.landfall.daemon.choose.FileOrder;
import dev.landfall.daemon.choose.Listing;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.config.SourceConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.load.Loader;
import dev.landfall.daemon.load.Outcome;
import dev.landfall.daemon.source.Listed;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Replaces a table, in one commit, with what its files give when all are loaded anew. */
final class FullRefresh {
  private static final Logger LOG = LoggerFactory.getLogger(FullRefresh.class);
  private static final int MOST_TRIES = 3;

  private final TableConfig config;
  private final ManagedTable table;
  private final Chooser chooser;
  private final Archive archive;
  private final Loader loader;
  private final Consumer<Outcome.Committed> afterCommit;

  /** The loader must read from the archive, and its table must exist. */
  FullRefresh(
      Loader loader, Chooser chooser, Archive archive, Consumer<Outcome.Committed> afterCommit) {
    this.loader = loader;
    this.chooser = chooser;
    this.archive = archive;
    this.afterCommit = afterCommit;
    config = loader.config();
    table = loader.table();
  }

  void run(Listing listing, boolean dropMissing) {
    Map<Listed, Long> files = new HashMap<>();
    listing.files().values().forEach(file -> files.put(file, Archive.PRESENT));
    Set<String> loaded = new HashSet<>();
    List<String> missing = new ArrayList<>();
    for (FileRecord known :
        Stream.concat(table.manifest().predecessors().stream(), table.manifest().files().stream())
            .toList()) {
      if (known.applied() == null) {
        Listed undone =
            known.status() == FileStatus.UNDONE && !listing.files().containsKey(known.path())
                ? archive.find(known)
                : null;
        if (undone != null) {
          files.put(undone, Archive.PRESENT);
        }
        continue;
      }
      loaded.add(known.path());
      Listed present = listing.files().get(known.path());
      if (present != null
          && (!known.applied().takenAway() || Candidate.isVersion(present, known.seen()))) {
        files.put(present, Archive.round(known));
        continue;
      }
      Listed archived = archive.find(known);
      if (archived == null) {
        missing.add(known.path());
      } else {
        files.put(archived, Archive.round(known));
      }
    }
    List<String> overwritten = overwritten();
    if (config.merge().mode() == MergeConfig.Mode.APPEND
        && config.source().onChange() == SourceConfig.OnChange.APPEND) {
      overwritten.forEach(path -> missing.add("earlier versions of " + path));
    } else if (config.merge().mode() == MergeConfig.Mode.UPSERT && !overwritten.isEmpty()) {
      LOG.warn(
          "{}: keys that only earlier versions of {} had do not come back; `landfall undo {}` takes the reload back",
          config.name(),
          named(overwritten),
          config.name());
    }
    if (!missing.isEmpty() && !dropMissing) {
      throw new UsageException(
          "these loaded files are gone, and their rows would be lost: "
              + named(missing)
              + ". Put them back, or go ahead with --drop-missing, which first tags the table as it is.");
    }
    if (!table.isOurs() && table.hasRows() && !dropMissing) {
      throw new UsageException(
          "Landfall did not create this table, so it may hold rows that came from no file, and they would be lost. Go ahead with --drop-missing, which first tags the table as it is.");
    }
    long batch = table.cursor().batch();
    for (int tries = 1; !tryReplacing(files, listing, loaded, dropMissing); tries++) {
      table.refreshToWrite(false);
      if (tries == MOST_TRIES || table.cursor().batch() != batch) {
        throw new OutageException(
            "the table got new commits meanwhile, so nothing was replaced. Stop whatever loads it, and try again.");
      }
    }
  }

  /** The files that have been loaded with other bytes before. */
  private List<String> overwritten() {
    Manifest manifest = table.manifest();
    Set<String> paths = new HashSet<>();
    manifest.readAll(
        row -> {
          FileRecord then = row.file();
          FileRecord now = then == null ? null : manifest.file(then.path());
          if (then != null
              && then.applied() != null
              && now != null
              && now.applied() != null
              && manifest.holds(row.batch().id())
              && then.applied().since() == now.applied().since()
              && !then.applied().sha256().equals(now.applied().sha256())) {
            paths.add(now.path());
          }
        });
    return List.copyOf(paths);
  }

  private boolean tryReplacing(
      Map<Listed, Long> files, Listing listing, Set<String> loaded, boolean dropMissing) {
    Snapshot before = table.snapshot();
    String tag =
        "before-reload-"
            + DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss.SSS'Z'")
                .withZone(ZoneOffset.UTC)
                .format(table.workshop().clock().instant());
    boolean tags = dropMissing && before != null;
    long removed = table.countCurrentRows();
    List<Outcome.Committed> commits = new ArrayList<>();
    boolean landed =
        table.replaceAll(
            () -> {
              if (tags) {
                table
                    .table()
                    .manageSnapshots()
                    .createTag(tag, requireNonNull(before).snapshotId())
                    .commit();
              }
              waves(files, listing, loaded).forEach(wave -> drain(wave, loaded, commits));
              List<String> lost =
                  files.keySet().stream()
                      .map(Listed::path)
                      .filter(loaded::contains)
                      .distinct()
                      .map(this::whyLost)
                      .filter(Objects::nonNull)
                      .toList();
              if (!lost.isEmpty() && !dropMissing) {
                throw new UsageException(
                    "nothing was replaced, since files that were loaded before would not be now: "
                        + named(lost)
                        + ". Correct that, or go ahead with --drop-missing.");
              }
            });
    if (landed) {
      commits.stream()
          .limit(1)
          .forEach(first -> first.rows().add(RowCounts.Outcome.REMOVED, removed));
      commits.forEach(afterCommit);
      if (tags) {
        LOG.info("{}: the table as it was is kept under the tag {}", config.name(), tag);
      }
    }
    return landed;
  }

  private @Nullable String whyLost(String path) {
    FileRecord now = table.manifest().file(path);
    if (now == null) {
      return path + " (still changing)";
    }
    return now.status() == FileStatus.LOADED || now.status() == FileStatus.SKIPPED
        ? null
        : path + " (" + now.reason() + ")";
  }

  /**
   * The listings that the source would have given over time: a name or a folder that was used again
   * starts a new one. The files come with their {@link Archive#round}.
   */
  private List<Listing> waves(Map<Listed, Long> files, Listing listing, Set<String> loaded) {
    Set<String> markers = new HashSet<>(listing.markers());
    loaded.stream()
        .map(path -> chooser.rules().markerOf(path, listing.markers()))
        .filter(Objects::nonNull)
        .forEach(markers::add);
    List<Listing> waves = new ArrayList<>();
    Map<String, Listed> seen = new HashMap<>();
    Map<String, Long> rounds = new HashMap<>();
    for (Listed file :
        files.keySet().stream()
            .sorted(
                Comparator.comparing(
                    one -> new FileOrder.Place(one.modifiedMicros(), one.path()),
                    new FileOrder(config).thenComparingLong(FileOrder.Place::time)))
            .toList()) {
      String delivery = chooser.deliveryOf(file.path(), markers);
      Long before = rounds.put(delivery, files.get(file));
      boolean refilled =
          config.appliesFoldersAgain() && before != null && !before.equals(files.get(file));
      if (refilled || seen.containsKey(file.path())) {
        waves.add(new Listing(new HashMap<>(seen), markers, listing.startedMicros()));
      }
      if (refilled) {
        seen.keySet().removeIf(path -> chooser.deliveryOf(path, markers).equals(delivery));
      }
      seen.put(file.path(), file);
    }
    waves.add(new Listing(seen, markers, listing.startedMicros()));
    return waves;
  }

  /** What a guard let through once, it lets through again. */
  private void drain(Listing listing, Set<String> approved, List<Outcome.Committed> commits) {
    Set<Listed> tried = ConcurrentHashMap.newKeySet();
    for (; ; table.refresh(false)) {
      Choice choice = chooser.choose(listing, table.manifest(), approved::contains, tried);
      if (choice.isIdle()) {
        return;
      }
      Outcome outcome = loader.load(choice);
      boolean progress = tried.addAll(outcome.settled());
      if (outcome instanceof Outcome.Committed commit) {
        commits.add(commit);
      } else if (!progress) {
        return;
      }
    }
  }
}
