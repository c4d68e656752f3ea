package dev.landfall.daemon.derive;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.history.TableState;
import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.merge.Lineages;
import dev.landfall.catalog.merge.Lineages.Origin;
import dev.landfall.catalog.merge.OwnColumns;
import dev.landfall.catalog.merge.Restatement.Role;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.catalog.scan.StoredFile;
import dev.landfall.daemon.config.Derivation;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.derive.UpstreamLog.Cause;
import dev.landfall.daemon.derive.UpstreamLog.Entry;
import dev.landfall.daemon.load.Parcel;
import java.io.Closeable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * What a table has yet to take from its upstream: the rows that came, file by file and in the order
 * in which they arrived there, and the rows that were withdrawn.
 */
final class Arrivals implements Closeable {
  /** The withdrawn rows. In append mode, any that share their lineage and stayed arrive again. */
  final Lineages leaving = new Lineages();

  /** Those of them which may have read otherwise when they were applied. */
  final Lineages doubted = new Lineages();

  /** The names of their files. */
  final Set<String> withdrawnFiles = new HashSet<>();

  private final Step step;
  private final Place from;
  private final MergeConfig.Mode mode;
  private final OriginPiles came;
  private final OriginPiles went;
  private final Lineages again = new Lineages();
  private final Set<String> shrunk = new HashSet<>();
  private final Map<Origin, Boolean> readsAlike = new HashMap<>();
  private final boolean sameColumns;
  private boolean undoes;
  private boolean keepsOrder;
  private boolean sparedRows;

  /** For a table that works in this mode. */
  Arrivals(Step step, Place from, MergeConfig.Mode mode) {
    this.step = step;
    this.from = from;
    this.mode = mode;
    came = new OriginPiles(step);
    went = new OriginPiles(step);
    from.pending().forEach(again::add);
    Types.StructType now = step.upstream().schema().asStruct();
    sameColumns =
        step.upstream().schemas().values().stream()
            .flatMap(earlier -> earlier.columns().stream())
            .allMatch(field -> field.type().equals(now.fieldType(field.name())));
    keepsOrder = step.derivation().removals() != Derivation.Removals.IGNORE;
  }

  /** Reads what these commits have changed, and what was pending before them. */
  void gather(List<Entry> changes) {
    undoes = changes.stream().anyMatch(entry -> entry.cause() == Cause.UNDO);
    keepsOrder |= undoes;
    List<Entry> spared =
        changes.stream().filter(entry -> entry.removes() && !applies(entry.cause())).toList();
    sparedRows = !spared.isEmpty();
    if (spared.size() < changes.size() || !spared.stream().allMatch(Arrivals::onlyDeletes)) {
      compare(changes, sparedAmong(changes, spared));
    }
    came.addLive(again);
  }

  /** Where the changes cannot be told: reads the rows that may have come since the place. */
  void gatherNewer() {
    TableState state = step.state();
    for (StoredFile file : state.files(Expressions.alwaysTrue())) {
      state.read(
          step.live(),
          file,
          came.schema,
          (rows, positions) -> {
            RowBatch all = came.complete(rows);
            came.add(
                all.filter(
                    row ->
                        again.contains(all, row)
                            || Objects.requireNonNullElse(
                                    Origin.of(all, row).loadedAt(), Long.MAX_VALUE)
                                > from.newest()));
          });
    }
  }

  private boolean applies(Cause cause) {
    Derivation.Removals setting = step.derivation().removals();
    if (setting == Derivation.Removals.IGNORE) {
      return cause == Cause.UNDO;
    }
    return cause != Cause.FOREIGN
        || setting == Derivation.Removals.ALL
        || mode == MergeConfig.Mode.APPEND;
  }

  private static boolean onlyDeletes(Entry entry) {
    Snapshot before = entry.before();
    return DataOperations.DELETE.equals(entry.snapshot().operation())
        && before != null
        && Objects.equals(entry.snapshot().parentId(), before.snapshotId());
  }

  /** Tells, of the rows that have left, those that stay here. */
  private BiPredicate<RowBatch, Integer> sparedAmong(List<Entry> changes, List<Entry> spared) {
    if (spared.isEmpty() || changes.stream().filter(Entry::removes).count() == spared.size()) {
      return (rows, row) -> !spared.isEmpty();
    }
    Lineages lineages = new Lineages();
    spared.forEach(
        entry ->
            step.changelog(List.of(entry), came.schema)
                .net(rows -> lineages.add(came.complete(rows)), rows -> {}));
    return lineages::contains;
  }

  private void compare(List<Entry> changes, BiPredicate<RowBatch, Integer> stays) {
    boolean seeksUpdates = sparedRows && keepsOrder && mode == MergeConfig.Mode.UPSERT;
    Shelf.Pile spared = went.newPile();
    Lineages returned = new Lineages();
    step.changelog(changes, came.schema)
        .net(
            rows -> {
              RowBatch all = came.complete(rows);
              IntStream.range(0, all.size())
                  .forEach(row -> shrunk.add(step.nameOf(Origin.of(all, row))));
              withdraw(all.filter(row -> !stays.test(all, row)));
              if (seeksUpdates) {
                spared.add(all.filter(row -> stays.test(all, row)));
              }
            },
            rows -> {
              RowBatch all = came.complete(rows);
              came.add(again.isEmpty() ? all : all.filter(row -> !again.contains(all, row)));
              if (seeksUpdates) {
                returned.add(all.filter(row -> Lineages.line(all, row) > 0));
              }
            });
    // A row that another engine has put back under the same lineage was updated, and not removed.
    Supplier<@Nullable RowBatch> batches = spared.open();
    Stream.generate(batches)
        .takeWhile(Objects::nonNull)
        .forEach(rows -> withdraw(rows.filter(row -> returned.contains(rows, row))));
  }

  private void withdraw(RowBatch rows) {
    leaving.add(rows);
    IntStream.range(0, rows.size())
        .forEach(row -> withdrawnFiles.add(step.nameOf(Origin.of(rows, row))));
    if (mode == MergeConfig.Mode.APPEND) {
      again.add(rows);
    } else if (mode == MergeConfig.Mode.UPSERT) {
      // Only DMS reads a row by its file's name. Otherwise one parcel will do for each role.
      boolean byName = step.config().merge().cdc() == MergeConfig.Cdc.DMS;
      went.add(
          rows,
          origin ->
              new Origin(
                  byName ? origin.path() : null, sameColumns && readsAlike(origin) ? 0L : null));
      doubted.add(
          rows.filter(
              row -> Origin.of(rows, row).loadedAt() != null && !readsAlike(Origin.of(rows, row))));
    }
  }

  private boolean readsAlike(Origin origin) {
    return readsAlike.computeIfAbsent(
        origin,
        unused -> {
          FileRecord file = step.table().manifest().file(step.nameOf(origin));
          return file != null
              && file.settings().equals(step.config().fingerprint())
              && !Query.mayVary(step.config().quality());
        });
  }

  /** The rows that came, in order; the times of the new ones rise, from after the place's. */
  List<Parcel> parcels() {
    List<List<Origin>> deliveries = came.deliveries();
    long[] times = new long[deliveries.size()];
    long time = from.time();
    for (int i = 0; i < times.length; i++) {
      Origin first = deliveries.get(i).get(0);
      if (role(first) == Role.NEW) {
        time = Math.max(time + 1, Objects.requireNonNullElse(first.loadedAt(), step.time()));
        times[i] = time;
      }
    }
    long late = time > from.time() ? time : timeWithoutNewRows();
    List<Parcel> parcels = new ArrayList<>();
    for (int i = 0; i < times.length; i++) {
      for (Origin origin : deliveries.get(i)) {
        parcels.add(
            came.parcel(
                origin,
                role(origin),
                i + 1,
                times[i] == 0 ? late : times[i],
                shrunk.contains(step.nameOf(origin))));
      }
    }
    return parcels;
  }

  /** When the removals take effect, in a history: with the last of these parcels. */
  long time(List<Parcel> parcels) {
    return parcels.stream().mapToLong(Parcel::time).max().orElseGet(this::timeWithoutNewRows);
  }

  /**
   * A derived upstream may spread the files that share a {@code _loaded_at} over several commits.
   */
  private long timeWithoutNewRows() {
    boolean sameLoad =
        came.origins().stream()
            .anyMatch(origin -> Objects.equals(origin.loadedAt(), from.newest()));
    return Math.max(from.time() + 1, sameLoad ? 0 : step.time());
  }

  /** The withdrawn rows, of an upsert. */
  List<Parcel> withdrawn(long time) {
    return went.origins().stream()
        .map(
            origin ->
                went.parcel(
                    origin,
                    origin.loadedAt() == null ? Role.DOUBTED : Role.WITHDRAWN,
                    0,
                    time,
                    false))
        .toList();
  }

  /**
   * The files of which the upstream has no row left. Finding out reads the upstream, so it is done
   * only where rejects are on record, or after an undo.
   */
  Set<String> vanishedFiles() {
    Set<String> names = new HashSet<>();
    for (String name : withdrawnFiles) {
      FileRecord file = step.table().manifest().file(name);
      if (file != null
          && file.status() == FileStatus.LOADED
          && (undoes || file.rejected().rows() > 0)) {
        names.add(name);
      }
    }
    came.origins().forEach(origin -> names.remove(step.nameOf(origin)));
    Types.NestedField path =
        Lineages.columnsOf(step.upstream().schema()).findField(OwnColumns.SOURCE_FILE);
    if (path == null || names.isEmpty()) {
      return Set.of();
    }
    for (StoredFile file : step.files(Expressions.in(path.name(), names), List.of())) {
      step.state()
          .read(
              step.live(),
              file,
              new Schema(path),
              (rows, positions) ->
                  IntStream.range(0, rows.size())
                      .forEach(row -> names.remove((String) rows.column(0).get(row))));
    }
    return names;
  }

  private Role role(Origin origin) {
    Long loadedAt = origin.loadedAt();
    boolean late =
        loadedAt != null
            && (from.pending().contains(origin)
                ? loadedAt < from.newest()
                : loadedAt <= from.newest());
    return late && keepsOrder && mode != MergeConfig.Mode.APPEND ? Role.RETURNED : Role.NEW;
  }

  /** Whether rows that belong before those applied are told from new ones. */
  boolean keepsOrder() {
    return keepsOrder;
  }

  /**
   * The place after some of the parcels, of which {@code pending} and all others are yet to load.
   */
  Place place(List<Parcel> done, List<Parcel> pending, long time) {
    Set<Parcel> open = Set.copyOf(pending);
    long newest =
        done.stream()
            .filter(parcel -> !open.contains(parcel))
            .map(parcel -> requireNonNull(parcel.origin()).loadedAt())
            .filter(Objects::nonNull)
            .max(Long::compare)
            .orElse(0L);
    Place place =
        step.arrival(from, "")
            .with(
                pending.stream().map(parcel -> requireNonNull(parcel.origin())).toList(),
                time,
                newest);
    return sparedRows && place.surplus() == Place.Surplus.NONE
        ? place.with(Place.Surplus.KEPT)
        : place;
  }

  @Override
  public void close() {
    came.close();
    went.close();
  }
}
