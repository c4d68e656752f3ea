package dev.landfall.daemon.derive;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.merge.Keyed;
import dev.landfall.catalog.merge.Lineages;
import dev.landfall.catalog.merge.Lineages.Origin;
import dev.landfall.catalog.merge.Restatement;
import dev.landfall.catalog.merge.Restatement.Role;
import dev.landfall.catalog.rows.Operation;
import dev.landfall.daemon.config.Derivation;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.derive.UpstreamLog.Cause;
import dev.landfall.daemon.load.Inflow;
import dev.landfall.daemon.load.Parcel;
import dev.landfall.daemon.sql.SqlSyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies the upstream's changes to a table that keeps a row, or a history, for each key. The keys
 * of withdrawn rows are {@linkplain Restatement worked out again}; the upstream is searched only
 * for those that the arriving rows do not settle.
 */
final class KeyedFollowing {
  private final RowLoading loading;
  private final Step step;
  private final Arrivals arrivals;
  private final MergeConfig merge;
  private final Supplier<@Nullable SqlSyntax> transform;

  /**
   * How a change is taken.
   *
   * @param ownWrites whether only Landfall wrote, so that the upstream's key is unique
   * @param hold why it is held if it costs rows; null if it is not
   */
  private record Terms(Restatement.Keys keys, boolean ownWrites, @Nullable String hold) {
    boolean everyKey() {
      return keys != Restatement.Keys.MARKED;
    }
  }

  KeyedFollowing(RowLoading loading, Supplier<@Nullable SqlSyntax> transform) {
    this.loading = loading;
    this.transform = transform;
    step = loading.step;
    arrivals = loading.arrivals;
    merge = step.config().merge();
  }

  /** False as {@link RowLoading#stay} says. */
  boolean apply(Set<Cause> causes) {
    Terms terms =
        new Terms(
            Restatement.Keys.MARKED,
            !causes.contains(Cause.FOREIGN),
            loading.isUndecided(causes) ? loading.undecided() : null);
    if (step.config().dependents().needEachFile()
        && onlyAdds()
        && !loading.commits.areUnpublished()
        // Only there may a row that is merely added need standing ones.
        && !(merge.history() && step.kind().replaces())) {
      loading.loadInTurn(
          loading.parcels,
          step.approved(),
          inflow -> new Keyed(false, null, restatement(inflow, terms, false, false)));
      return true;
    }
    return merge(terms, null);
  }

  /**
   * Brings every key to what the upstream has of it; with {@code removes}, also if that is nothing.
   */
  void compareAll(String why, boolean removes) {
    String hold = null;
    if (loading.isUndecided(Set.of())) {
      hold = loading.undecided();
    } else if (loading.from.surplus() == Place.Surplus.KEPT
        && !step.approved()
        && step.derivation().removals() != Derivation.Removals.ALL) {
      hold =
          why
              + ", so the rows that were withdrawn there cannot be told from those that another engine removed. To have both leave here too, run `landfall approve "
              + step.config().name()
              + "`; to keep both, set `upstream-removals: ignore`";
    }
    merge(
        new Terms(
            removes ? Restatement.Keys.ALL : Restatement.Keys.STANDING,
            false,
            removes ? hold : null),
        null);
  }

  private boolean onlyAdds() {
    return arrivals.withdrawn.isEmpty()
        && loading.parcels.stream().allMatch(parcel -> parcel.role() == Role.NEW);
  }

  private boolean merge(Terms terms, @Nullable List<Parcel> standing) {
    long time = arrivals.time(loading.parcels);
    List<Parcel> all =
        Stream.of(
                arrivals.withdrawn.parcels(time),
                Objects.requireNonNullElse(standing, List.<Parcel>of()),
                loading.parcels)
            .flatMap(List::stream)
            .toList();
    Restatement restatement;
    KeyColumns key;
    Set<Origin> blocked;
    try (Inflow inflow = loading.read(all)) {
      if (isStopped(inflow, terms)) {
        return loading.stay(inflow);
      }
      // Withdrawn rows that no longer read as they did are known by what they left in the table.
      boolean readable =
          inflow.failure(Role.WITHDRAWN) == null && inflow.failure(Role.DOUBTED) == null;
      Lineages doubted = readable ? arrivals.withdrawn.doubted : arrivals.withdrawn.rows;
      if (terms.everyKey()) {
        inflow.stage(
            Operation.TRUNCATE, time, sink -> sink.accept(StoredKeys.blank(inflow.shape())));
      } else if (!doubted.isEmpty()) {
        inflow.stage(
            Operation.DELETE, time, sink -> StoredKeys.read(step, inflow.shape(), doubted, sink));
      }
      restatement = restatement(inflow, terms, standing != null, !doubted.isEmpty());
      if (inflow.plan(new Keyed(false, null, restatement), step.approved()) == null) {
        return loading.stay(inflow);
      }
      if (restatement == null || !restatement.needsStanding()) {
        return (restatement != null && restatement.lost() > 0 && terms.hold != null)
            ? loading.stay(FileStatus.HELD, terms.hold)
            : loading.commit(inflow);
      }
      key = new KeyColumns(step, transform.get(), inflow.shape());
      blocked =
          inflow.blocked().stream()
              .map(parcel -> requireNonNull(parcel.origin()))
              .collect(Collectors.toSet());
    }
    try (OriginPiles piles = new OriginPiles(step)) {
      key.readRows(restatement.openKeys(), piles.schema, rows -> piles.add(piles.complete(rows)));
      List<Parcel> found = new ArrayList<>();
      long since = 0;
      for (List<Origin> delivery : piles.deliveries()) {
        since = Math.max(since + 1, Objects.requireNonNullElse(delivery.get(0).loadedAt(), time));
        for (Origin origin : delivery) {
          if (!blocked.contains(origin)) {
            found.add(piles.parcel(origin, Role.STANDING, 0, since, false));
          }
        }
      }
      return merge(terms, found);
    }
  }

  /** Old rows do not leave while those that replace them wait, nor for want of rows that failed. */
  private boolean isStopped(Inflow inflow, Terms terms) {
    String unreadable = inflow.failure(Role.STANDING);
    if (unreadable != null) {
      inflow.refuse(
          FileStatus.FAILED,
          "it needs earlier rows of the upstream, which no longer load. " + unreadable);
      return true;
    }
    List<Parcel> blocked = inflow.blocked();
    if (blocked.isEmpty()
        || !step.config().quality().stopOnFailure()
        || (arrivals.withdrawn.isEmpty() && !terms.everyKey())) {
      return false;
    }
    inflow.drop(FileStatus.WAITING, "it waits for " + blocked.get(0).name() + ", which is failed");
    return true;
  }

  /** Null where a plain merge does the same. */
  private @Nullable Restatement restatement(
      Inflow inflow, Terms terms, boolean hasStanding, boolean byLineage) {
    // Such tables keep a trace of a withdrawn row, which must not stand in the way of a new one.
    boolean keepsTraces =
        (!merge.sequenceBy().isEmpty() || merge.cdc() == MergeConfig.Cdc.DEBEZIUM)
            && (merge.softDeletes() || merge.history());
    boolean firstWins = merge.softDeletes() && merge.firstWinsTies();
    if (!terms.everyKey()
        && (!arrivals.keepsOrder() || (onlyAdds() && !keepsTraces && !firstWins))) {
      return null;
    }
    UpstreamKind kind = step.kind();
    Restatement.Upstream relation = Restatement.Upstream.LOG;
    if (kind.replaces() || terms.keys == Restatement.Keys.STANDING) {
      // Rows may share a lineage, so marks by it can hit keys whose rows have stayed.
      relation =
          terms.ownWrites
                  && !byLineage
                  && kind.isUnique(new KeyColumns(step, transform.get(), inflow.shape()).upstream())
              ? Restatement.Upstream.ROW_PER_KEY
              : Restatement.Upstream.STATE;
    }
    boolean partialRows =
        merge.partialUpdates()
            || merge.cdc() == MergeConfig.Cdc.DEBEZIUM
            || merge.cdc() == MergeConfig.Cdc.DMS;
    return new Restatement(
        inflow.roles(),
        relation,
        hasStanding,
        partialRows,
        terms.keys,
        arrivals.time(loading.parcels));
  }
}
