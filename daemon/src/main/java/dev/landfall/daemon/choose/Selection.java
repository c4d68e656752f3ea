package dev.landfall.daemon.choose;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.manifest.BatchId;
import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.manifest.Manifest;
import dev.landfall.daemon.config.SourceConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.source.Listed;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One comparison of a listing with the manifest. */
final class Selection {
  private final Chooser chooser;
  private final TableConfig config;
  private final Listing listing;
  private final Manifest manifest;
  private final Predicate<String> approved;
  private final Set<Listed> tried;
  private final List<FileRecord> records = new ArrayList<>();
  private final List<Listed> takeAway = new ArrayList<>();
  private final Map<FileStatus, Integer> standing = new EnumMap<>(FileStatus.class);
  private boolean settling;

  /** The files of one delivery that are not simply loaded. */
  private static final class Group {
    final List<Candidate> due = new ArrayList<>();

    /** Failed, held or waiting, and unchanged since. */
    final List<Candidate> stuck = new ArrayList<>();

    /** Loaded, skipped or undone: read only when the rest of their folder is. */
    final List<Candidate> settled = new ArrayList<>();

    @Nullable Candidate troubled() {
      return stuck.stream()
          .filter(file -> requireNonNull(file.known()).status().needsAttention())
          .findFirst()
          .orElse(null);
    }
  }

  Selection(
      Chooser chooser,
      Listing listing,
      Manifest manifest,
      Predicate<String> approved,
      Set<Listed> tried) {
    this.chooser = chooser;
    this.config = chooser.config;
    this.listing = listing;
    this.manifest = manifest;
    this.approved = approved;
    this.tried = tried;
  }

  Choice choose() {
    Map<String, Group> groups = new HashMap<>();
    listing.files().values().forEach(file -> classify(file, groups));
    Departures departures = new Departures(config, chooser.rules, listing, manifest, approved);
    records.addAll(departures.records());
    standing.merge(FileStatus.HELD, departures.held(), Integer::sum);
    List<Delivery> ready = ready(groups.values());
    boolean alone =
        !departures.withdrawn().isEmpty() && config.quality().guards().maxDeleted() != null;
    List<Delivery> batch = alone ? new ArrayList<>() : BatchLimits.first(ready, config);
    batch.addAll(copies(batch, departures.withdrawn()));
    return new Choice(
        batch,
        departures.withdrawn(),
        records,
        takeAway,
        standing,
        settling,
        false,
        Choice.Backlog.of(ready));
  }

  Choice chooseAgain(Again again) {
    Set<String> wanted = again.paths().stream().map(this::deliveryOf).collect(Collectors.toSet());
    Map<String, List<Candidate>> groups = new HashMap<>();
    for (Listed file : listing.files().values()) {
      if (again.paths().contains(file.path())
          || (config.appliesFoldersAgain() && wanted.contains(deliveryOf(file.path())))) {
        FileRecord known = manifest.file(file.path());
        long place =
            known != null && Candidate.isVersion(file, known.seen())
                ? known.place()
                : file.modifiedMicros();
        groups
            .computeIfAbsent(
                again.whole() ? "" : deliveryOf(file.path()), unused -> new ArrayList<>())
            .add(
                new Candidate(
                    file, known, loadedVersion(file, known), place, Candidate.Cause.RELOAD));
      }
    }
    List<Delivery> deliveries =
        groups.values().stream()
            .map(
                files ->
                    new Delivery(
                        files.stream()
                            .sorted(Comparator.comparing(Candidate::place, chooser.order))
                            .toList()))
            .sorted(Comparator.comparing(Delivery::place, chooser.order))
            .toList();
    List<Delivery> batch =
        new ArrayList<>(
            deliveries.subList(
                0,
                Math.min(
                    deliveries.size(),
                    BatchLimits.goesOneByOne(config) ? 1 : BatchId.MOST_FILES / 4)));
    batch.addAll(copies(batch, List.of()));
    return new Choice(
        batch,
        List.of(),
        List.of(),
        List.of(),
        Map.of(),
        false,
        again.whole(),
        Choice.Backlog.of(deliveries));
  }

  private static FileRecord.@Nullable Applied loadedVersion(
      Listed file, @Nullable FileRecord known) {
    FileRecord.Applied applied = known == null ? null : known.applied();
    return applied == null
            || (applied.takenAway() && !Candidate.isVersion(file, requireNonNull(known).seen()))
        ? null
        : applied;
  }

  private void classify(Listed file, Map<String, Group> groups) {
    FileRecord known = manifest.file(file.path());
    FileRecord.Applied applied = known == null ? null : known.applied();
    boolean sameVersion = known != null && Candidate.isVersion(file, known.seen());
    FileRecord.Applied loaded = loadedVersion(file, known);
    String sha256 =
        sameVersion && requireNonNull(known).status() != FileStatus.REMOVED
            ? known.seen().sha256()
            : chooser.checksums.of(file);
    boolean unchanged =
        known != null
            && known.status() != FileStatus.REMOVED
            && (sameVersion
                || (sha256 != null
                    && Objects.equals(loaded, applied)
                    && sha256.equals(known.seen().sha256())));
    boolean keepsPlace =
        known != null
            && (unchanged || (known.status().needsAttention() && config.quality().stopOnFailure()));
    long place = keepsPlace ? requireNonNull(known).place() : file.modifiedMicros();
    Function<Candidate.Cause, Candidate> as =
        cause -> new Candidate(file, known, loaded, place, cause);
    Supplier<Group> group =
        () -> groups.computeIfAbsent(deliveryOf(file.path()), unused -> new Group());

    Consumer<Candidate.Cause> accompany =
        cause -> {
          if (config.appliesFoldersAgain()) {
            group.get().settled.add(as.apply(cause));
          }
        };
    if (known == null || !unchanged) {
      if (loaded != null && loaded.sha256().equals(sha256)) {
        // It is back as it was loaded, after a bad correction or an absence.
        records.add(
            as.apply(Candidate.Cause.DUE)
                .record(FileStatus.LOADED, null, sha256, config.fingerprint()));
        accompany.accept(Candidate.Cause.COMPANION);
      } else {
        group.get().due.add(as.apply(Candidate.Cause.DUE));
      }
    } else if (known.status() == FileStatus.LOADED) {
      count(FileStatus.LOADED);
      afterLoad(file, known, sameVersion);
      accompany.accept(Candidate.Cause.COMPANION);
    } else if (known.status() == FileStatus.HELD && approved.test(file.path())) {
      group.get().due.add(as.apply(Candidate.Cause.APPROVED));
    } else if (isWorthAnotherTry(file, known)) {
      group.get().due.add(as.apply(Candidate.Cause.DUE));
    } else if (known.status() == FileStatus.SKIPPED || known.status() == FileStatus.UNDONE) {
      count(known.status());
      // An ignored change must be found to be one again, not slip in with its folder.
      boolean ignored =
          known.status() == FileStatus.SKIPPED
              && loaded != null
              && config.source().onChange() == SourceConfig.OnChange.IGNORE;
      accompany.accept(ignored ? Candidate.Cause.DUE : Candidate.Cause.COMPANION);
    } else {
      group.get().stuck.add(as.apply(Candidate.Cause.DUE));
    }
  }

  /** Permissions and links can be put right without the file changing. */
  private boolean isWorthAnotherTry(Listed file, FileRecord known) {
    if (known.status() == FileStatus.UNDONE
        || known.status() == FileStatus.WAITING
        || tried.contains(file)) {
      return false;
    }
    boolean unread =
        known.seen().sha256() == null
            && file.refusal() == null
            && known.status() == FileStatus.FAILED;
    return unread || !known.settings().equals(config.fingerprint());
  }

  /**
   * The manifest says that a file is taken away before it is, so that a crash cannot make its
   * successor look like a correction.
   */
  private void afterLoad(Listed file, FileRecord known, boolean sameVersion) {
    boolean wanted = config.source().afterLoad() != SourceConfig.AfterLoad.KEEP;
    FileRecord.Applied applied = requireNonNull(known.applied());
    if (wanted != applied.takenAway() || (wanted && !sameVersion)) {
      records.add(
          known
              .with(
                  new FileRecord.Seen(
                      file.size(), file.modifiedMicros(), file.token(), applied.sha256()))
              .with(known.rejected(), applied.withTakenAway(wanted)));
    } else if (wanted) {
      takeAway.add(file);
    }
  }

  private String deliveryOf(String path) {
    return chooser.deliveryOf(path, listing.markers());
  }

  /**
   * The deliveries that can load now, in order. The files of the others are counted, and recorded
   * as waiting.
   */
  private List<Delivery> ready(Collection<Group> groups) {
    record Placed(Group group, Delivery delivery) {}
    Comparator<Candidate> inOrder = Comparator.comparing(Candidate::place, chooser.order);
    List<Placed> placed =
        groups.stream()
            .filter(group -> !group.due.isEmpty() || !group.stuck.isEmpty())
            .map(
                group ->
                    new Placed(
                        group,
                        new Delivery(
                            Stream.of(group.due, group.stuck, group.settled)
                                .flatMap(List::stream)
                                .sorted(inOrder)
                                .toList())))
            .sorted(Comparator.comparing(one -> one.delivery().place(), chooser.order))
            .toList();
    List<Delivery> ready = new ArrayList<>();
    Candidate obstacle = null;
    boolean behindSlowFile = false;
    for (Placed next : placed) {
      Group group = next.group();
      Candidate troubled = group.troubled();
      List<Candidate> files = next.delivery().files();
      String marker =
          files.stream()
              .map(file -> chooser.rules.markerOf(file.path(), listing.markers()))
              .filter(path -> path != null && !listing.markers().contains(path))
              .findFirst()
              .orElse(null);
      boolean quiet =
          files.stream().filter(file -> !chooser.isQuiet(file.file(), listing)).toList().isEmpty();
      if (troubled != null && group.due.isEmpty()) {
        wait(
            group,
            "its delivery waits for "
                + troubled.path()
                + ", which is "
                + requireNonNull(troubled.known()).status().label());
      } else if (obstacle != null) {
        wait(
            group, "it waits behind " + obstacle.path() + "; correct, approve or remove that file");
      } else if (!quiet
          || behindSlowFile
          || files.stream().anyMatch(file -> tried.contains(file.file()))) {
        settling |= !quiet;
        behindSlowFile = config.quality().stopOnFailure();
        wait(group, null);
      } else if (marker != null) {
        wait(group, "it waits for its marker, " + marker);
        troubled =
            files.stream()
                .filter(file -> file.known() != null && file.known().status().needsAttention())
                .findFirst()
                .orElse(null);
      } else if (!BatchLimits.windowHasClosed(next.delivery(), config, listing.startedMicros())) {
        wait(group, null);
      } else {
        ready.add(next.delivery());
        troubled = null;
      }
      if (obstacle == null && config.quality().stopOnFailure()) {
        obstacle = troubled;
      }
    }
    return ready;
  }

  /** A wait that ends by itself has no reason, and is not worth a commit. */
  private void wait(Group group, @Nullable String reason) {
    for (Candidate file : Stream.concat(group.due.stream(), group.stuck.stream()).toList()) {
      FileRecord known = file.known();
      // A failed or held file stays so until it is read again, or it would lose its place.
      boolean troubled = known != null && known.status().needsAttention();
      count(troubled ? requireNonNull(known).status() : FileStatus.WAITING);
      if (reason != null
          && !troubled
          && chooser.isQuiet(file.file(), listing)
          && !tried.contains(file.file())) {
        FileRecord waiting = file.record(FileStatus.WAITING, reason, null, config.fingerprint());
        if (known == null
            || known.status() != FileStatus.WAITING
            || !reason.equals(known.reason())) {
          records.add(waiting);
        }
      }
    }
  }

  /** The copies that take over if the rows of their original go in this batch. */
  private List<Delivery> copies(List<Delivery> batch, List<FileRecord> withdrawn) {
    Set<String> leaving = new HashSet<>();
    Set<String> inBatch = new HashSet<>();
    withdrawn.forEach(file -> leaving.add(file.path()));
    for (Delivery delivery : batch) {
      for (Candidate file : delivery.files()) {
        inBatch.add(file.path());
        if (file.loaded() != null) {
          leaving.add(file.path());
        }
      }
    }
    if (leaving.isEmpty()) {
      return List.of();
    }
    List<Candidate> copies = new ArrayList<>();
    for (FileRecord known : manifest.files()) {
      Listed file =
          known.copyOf() != null
                  && leaving.contains(known.copyOf())
                  && !inBatch.contains(known.path())
              ? listing.files().get(known.path())
              : null;
      if (file != null
          && (Candidate.isVersion(file, known.seen())
              || Objects.equals(chooser.checksums.of(file), known.seen().sha256()))) {
        copies.add(new Candidate(file, known, null, known.place(), Candidate.Cause.COPY));
      }
    }
    return copies.stream()
        .sorted(Comparator.comparing(Candidate::place, chooser.order))
        .map(copy -> new Delivery(List.of(copy)))
        .toList();
  }

  private void count(FileStatus status) {
    standing.merge(status, 1, Integer::sum);
  }
}
