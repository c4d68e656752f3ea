package dev.landfall.daemon.pipeline;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.error.OutageException;
import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.manifest.Manifest;
import dev.landfall.catalog.merge.RowCounts;
import dev.landfall.catalog.table.ManagedTable;
import dev.landfall.daemon.choose.Again;
import dev.landfall.daemon.choose.Candidate;
import dev.landfall.daemon.choose.Choice;
import dev.landfall.daemon.choose.Chooser;
import dev.landfall.daemon.choose.FileOrder;
import dev.landfall.daemon.choose.Glob;
import dev.landfall.daemon.choose.Listing;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.config.SourceConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.load.Loader;
import dev.landfall.daemon.load.Outcome;
import dev.landfall.daemon.load.Shapes;
import dev.landfall.daemon.source.Listed;
import java.io.Closeable;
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
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies files again, on the user's word. */
final class Reloading implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Reloading.class);
  private static final int NAMED_FILES = 20;
  private static final int MOST_TRIES = 3;

  /** The {@link #round} of files that nothing has taken away. */
  private static final long PRESENT = -1;

  private final TableConfig config;
  private final ManagedTable table;
  private final Chooser chooser;
  private final Archive archive;
  private final Loader loader;
  private final Consumer<Outcome.Committed> afterCommit;

  Reloading(Loader loader, Chooser chooser, Consumer<Outcome.Committed> afterCommit) {
    this.chooser = chooser;
    this.afterCommit = afterCommit;
    config = loader.config();
    table = loader.table();
    archive = new Archive(loader.source(), config.source());
    this.loader =
        new Loader(config, archive, loader.paths(), loader.reader(), table, loader.checkpoint());
  }

  /** The table must be freshly refreshed, and the listing taken since. */
  void run(Reload reload, Listing listing) {
    if (reload instanceof Reload.All all) {
      replaceAll(listing, all.dropMissing());
      return;
    }
    Shapes.checkFits(config, table);
    if (reload instanceof Reload.Matching matching) {
      reloadMatching(matching, listing);
    } else {
      reloadWindows((Reload.Windows) reload, listing);
    }
  }

  private void reloadMatching(Reload.Matching matching, Listing listing) {
    if (matching.asFull() && !config.merge().keyed()) {
      throw new UsageException(
          "--as-full needs a table with a key. To load everything anew, use --all.");
    }
    Predicate<String> named = Glob.anyOf(matching.globs());
    Listing files = withArchived(listing, file -> named.test(file.path()));
    for (String glob : matching.globs()) {
      if (files.files().keySet().stream().noneMatch(new Glob(glob))) {
        throw new UsageException(
            "no file in "
                + archive.describe()
                + " or its archive matches "
                + glob
                + ". Paths start below the source; see landfall files "
                + config.name()
                + ".");
      }
    }
    applyAgain(
        files,
        files.files().keySet().stream().filter(named).collect(Collectors.toSet()),
        matching.asFull());
  }

  private void reloadWindows(Reload.Windows windows, Listing listing) {
    long from = DateTimeUtil.microsFromInstant(windows.from());
    long to = DateTimeUtil.microsFromInstant(windows.to());
    long every = TimeUnit.MICROSECONDS.convert(windows.every());
    LongPredicate within = modified -> modified >= from && modified < to;
    Listing files = withArchived(listing, file -> within.test(file.seen().modifiedMicros()));
    Map<Long, Set<String>> byWindow = new TreeMap<>();
    files.files().values().stream()
        .filter(file -> within.test(file.modifiedMicros()))
        .forEach(
            file ->
                byWindow
                    .computeIfAbsent(
                        (file.modifiedMicros() - from) / every, unused -> new HashSet<>())
                    .add(file.path()));
    if (byWindow.isEmpty()) {
      LOG.warn(
          "{}: no file was modified between {} and {}",
          config.name(),
          windows.from(),
          windows.to());
    }
    byWindow.values().forEach(paths -> applyAgain(files, paths, false));
  }

  /** Adds the wanted files from the archive, and those that must be applied with them. */
  private Listing withArchived(Listing listing, Predicate<FileRecord> wanted) {
    Function<FileRecord, List<Object>> delivery =
        file ->
            config.appliesFoldersAgain()
                ? List.of(chooser.deliveryOf(file.path(), listing.markers()), round(file))
                : List.of(file.path());
    Set<List<Object>> deliveries =
        table.manifest().files().stream().filter(wanted).map(delivery).collect(Collectors.toSet());
    Map<String, Listed> files = new HashMap<>(listing.files());
    for (FileRecord known : table.manifest().files()) {
      Listed archived =
          !files.containsKey(known.path()) && deliveries.contains(delivery.apply(known))
              ? archive.find(known)
              : null;
      if (archived != null) {
        files.put(known.path(), archived);
      }
    }
    return new Listing(files, listing.markers(), listing.startedMicros());
  }

  /**
   * Tells apart the deliveries that one folder has held, with {@code after-load} emptying it
   * between.
   */
  private static long round(FileRecord file) {
    FileRecord.Applied applied = file.applied();
    return applied != null && applied.takenAway() ? applied.turn() : PRESENT;
  }

  private void applyAgain(Listing listing, Set<String> paths, boolean whole) {
    ensureTable();
    Set<String> left = new HashSet<>(paths);
    List<String> unmarked = paths.stream().filter(path -> lacksMarker(listing, path)).toList();
    if (!unmarked.isEmpty()) {
      if (whole) {
        throw new UsageException(
            "the extract may not be whole, since these files lack their marker: "
                + named(unmarked)
                + ".");
      }
      LOG.warn("{}: not reloaded for want of a marker: {}", config.name(), named(unmarked));
      unmarked.forEach(left::remove);
    }
    while (!left.isEmpty()) {
      Choice choice = chooser.chooseAgain(listing, table.manifest(), new Again(left, whole));
      Outcome outcome = loader.load(choice);
      if (outcome instanceof Outcome.Committed commit) {
        afterCommit.accept(commit);
      }
      table.refreshToWrite(false);
      if (outcome instanceof Outcome.Overtaken) {
        continue;
      }
      List<String> taken =
          choice.deliveries().stream()
              .flatMap(delivery -> delivery.files().stream())
              .map(Candidate::path)
              .toList();
      taken.forEach(left::remove);
      List<String> changed =
          outcome.settled().stream().map(Listed::path).filter(path -> !isTroubled(path)).toList();
      if (!changed.isEmpty()) {
        throw new OutageException(
            named(changed)
                + " changed while being read. Run the command again once the source is quiet.");
      }
      if (config.quality().stopOnFailure() && taken.stream().anyMatch(this::isTroubled)) {
        return;
      }
    }
  }

  /** A version that has been read once had its marker then. */
  private boolean lacksMarker(Listing listing, String path) {
    String marker = chooser.rules().markerOf(path, listing.markers());
    FileRecord known = table.manifest().file(path);
    return marker != null
        && !listing.markers().contains(marker)
        && (known == null
            || known.status() == FileStatus.WAITING
            || !Candidate.isVersion(requireNonNull(listing.files().get(path)), known.seen()));
  }

  private boolean isTroubled(String path) {
    FileRecord known = table.manifest().file(path);
    return known != null && known.status().needsAttention();
  }

  private void replaceAll(Listing listing, boolean dropMissing) {
    ensureTable();
    Map<Listed, Long> files = new HashMap<>();
    listing.files().values().forEach(file -> files.put(file, PRESENT));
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
          files.put(undone, PRESENT);
        }
        continue;
      }
      loaded.add(known.path());
      Listed present = listing.files().get(known.path());
      if (present != null
          && (!known.applied().takenAway() || Candidate.isVersion(present, known.seen()))) {
        files.put(present, round(known));
        continue;
      }
      Listed archived = archive.find(known);
      if (archived == null) {
        missing.add(known.path());
      } else {
        files.put(archived, round(known));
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
   * starts a new one. The files come with their {@link #round}.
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

  private void ensureTable() {
    if (!table.exists()) {
      loader.createTable();
      table.refreshToWrite(false);
    }
  }

  private static String named(List<String> files) {
    return files.stream()
            .sorted(FileOrder::compareNames)
            .limit(NAMED_FILES)
            .collect(Collectors.joining(", "))
        + (files.size() > NAMED_FILES ? " and " + (files.size() - NAMED_FILES) + " more" : "");
  }

  @Override
  public void close() {
    archive.close();
  }
}
