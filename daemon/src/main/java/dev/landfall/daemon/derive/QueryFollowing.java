package dev.landfall.daemon.derive;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.error.OutageException;
import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.history.Changelog;
import dev.landfall.catalog.history.IncomparableException;
import dev.landfall.catalog.history.TableState;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.merge.Keyed;
import dev.landfall.catalog.merge.Restatement;
import dev.landfall.catalog.merge.RowCounts;
import dev.landfall.catalog.rows.Operation;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.catalog.scan.StoredFile;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.load.Inflow;
import dev.landfall.daemon.load.Parcel;
import dev.landfall.daemon.read.Shape;
import dev.landfall.daemon.sql.SqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One step of a table with {@code sql}: it mirrors the query's result. */
final class QueryFollowing {
  private static final Logger LOG = LoggerFactory.getLogger(QueryFollowing.class);

  private final Step step;
  private final TableConfig config;
  private final Commits commits;
  private final Query query;

  QueryFollowing(Step step, Commits commits, Query query) {
    this.step = step;
    this.commits = commits;
    this.query = query;
    config = step.config();
  }

  /** Builds the table anew if {@code whyAnew} is given. */
  void follow(Place start, @Nullable String whyAnew) {
    UpstreamLog.Way way = whyAnew == null ? step.wayFrom(start) : null;
    if (!(way instanceof UpstreamLog.Ahead ahead)) {
      commits.relay(way instanceof UpstreamLog.Lost lost && lost.onlySheds());
      advance(start, null, whyAnew);
      return;
    }
    Place place = start;
    List<UpstreamLog.Entry> behind = new ArrayList<>();
    List<Hop> hops = Hop.split(ahead.entries(), this::areApart);
    if (hops.isEmpty()) {
      advance(place, behind, null);
    }
    for (Hop hop : hops) {
      // A past state that the query fails on, or that a guard holds, is passed over.
      behind.addAll(hop.changes());
      commits.relay(new Hop(behind).onlySheds());
      new QueryFollowing(step.to(hop), commits, query).advance(place, behind, null);
      Place reached = Objects.requireNonNullElse(Place.of(step.table().manifest().notes()), place);
      if (!reached.equals(place)) {
        behind.clear();
      }
      place = reached;
    }
  }

  /** Its own followers must be able to tell who has removed a row. */
  private boolean areApart(UpstreamLog.Entry first, UpstreamLog.Entry second) {
    return step.seesEachCommit()
        || (!config.dependents().followers().isEmpty() && first.cause() != second.cause());
  }

  /** The changes are null where they are not known. */
  private void advance(
      Place place, @Nullable List<UpstreamLog.Entry> changes, @Nullable String whyAnew) {
    boolean known = changes != null && place.recipe().equals(recipe());
    if (known && requireNonNull(changes).isEmpty()) {
      stay(place);
      return;
    }
    try {
      if (!(known && place.snapshot() != null && refresh(place, requireNonNull(changes)))) {
        runWhole(place, whyAnew);
      }
    } catch (SqlException e) {
      fail(place, e, whyAnew != null);
    } catch (IncomparableException e) {
      LOG.debug("{}: a past state of the upstream does not fit today's columns", config.name(), e);
    }
  }

  /** False if the whole query must run. */
  private boolean refresh(Place place, List<UpstreamLog.Entry> commitsSince) {
    try (Evaluation evaluation = new Evaluation(query, step)) {
      Changelog changes = step.changelog(commitsSince, evaluation.input);
      if (query.sliceColumns().isEmpty()) {
        AtomicBoolean any = new AtomicBoolean();
        changes.net(rows -> any.set(true), rows -> any.set(true));
        if (!any.get()) {
          stay(place);
        }
        return !any.get();
      }
      Slices slices = new Slices(query, evaluation);
      ResultColumns columns = new ResultColumns(config, evaluation.fields);
      if (!columns.areAsComputed(slices.names())
          || !slices.find(sink -> changes.net(sink::accept, sink::accept))) {
        return false;
      }
      if (slices.isEmpty()) {
        stay(place);
      } else {
        merge(place, evaluation, slices, null);
      }
      return true;
    } catch (SqlException | IncomparableException e) {
      // The expressions have met rows that the query's own filter may keep from them.
      LOG.debug("{}: the slices cannot be computed apart", config.name(), e);
      return false;
    }
  }

  private void stay(Place place) {
    commits.move(step.arrival(place, recipe()));
  }

  private void runWhole(Place place, @Nullable String whyAnew) {
    try (Evaluation evaluation = new Evaluation(query, step)) {
      Slices.check(query, evaluation);
      String why =
          whyAnew == null
              ? new ResultColumns(config, evaluation.fields).clashWith(step.table())
              : whyAnew;
      merge(place, evaluation, null, why);
    }
  }

  private void merge(
      Place place, Evaluation evaluation, @Nullable Slices slices, @Nullable String whyAnew) {
    ResultColumns columns = new ResultColumns(config, evaluation.fields);
    try (Shelf shelf =
        new Shelf(
            step.workshop(), evaluation.fields.stream().map(Types.NestedField::type).toList())) {
      Shelf.Pile result = shelf.newPile();
      List<String> names = evaluation.names();
      evaluation.run(
          sink -> feed(evaluation.input, slices, sink),
          rows -> result.add(slices == null ? rows : slices.within(rows, names)));
      Parcel parcel =
          new Parcel(
              step.derivation().from().toString(),
              null,
              Restatement.Role.NEW,
              0,
              Math.max(place.time() + 1, step.time()),
              slices == null,
              () -> new PileReader(names, result, false));
      if (whyAnew == null) {
        load(place, parcel, columns.shape(), slices);
      } else {
        commits.rebuild(whyAnew, () -> load(place, parcel, columns.shape(), null));
      }
    }
  }

  private void feed(Schema input, @Nullable Slices slices, Consumer<RowBatch> sink) {
    TableState state = step.state();
    for (StoredFile file :
        slices == null ? state.files(Expressions.alwaysTrue()) : slices.files(step)) {
      state.read(
          step.live(),
          file,
          input,
          (rows, positions) -> {
            step.checkpoint().run();
            sink.accept(slices == null ? rows : slices.likely(rows));
          });
    }
  }

  private void load(Place place, Parcel parcel, Shape shape, @Nullable Slices slices) {
    try (Inflow inflow = new Inflow(step.target(), List.of(parcel))) {
      inflow.read(shape);
      if (slices != null && inflow.loadsAny()) {
        // A row of the result beats the delete of its key, so only vanished keys go.
        inflow.stage(
            Operation.DELETE, parcel.time(), sink -> StoredKeys.read(step, shape, slices, sink));
      }
      RowCounts counts =
          inflow.loadsAny() ? inflow.plan(new Keyed(slices == null, null), step.approved()) : null;
      if (counts == null && !step.isLast() && !commits.areUnpublished()) {
        return;
      }
      if (counts != null) {
        // Keys that vanished were not read, and count as a mirror's do.
        long vanished = counts.of(RowCounts.Outcome.DELETED);
        counts.add(RowCounts.Outcome.DELETED, -vanished);
        counts.add(RowCounts.Outcome.REMOVED, vanished);
        if (counts.of(RowCounts.Outcome.STALE) > 0) {
          LOG.warn(
              "{}: {} rows of the query's result repeat a key and are left out; make key {} unique, as by grouping by it",
              config.name(),
              counts.of(RowCounts.Outcome.STALE),
              config.merge().key());
        }
      }
      commits.commit(
          inflow,
          counts == null
              ? place.tried(step.attempt())
              : step.arrival(place, recipe()).with(List.of(), parcel.time(), 0));
    }
  }

  private void fail(Place place, SqlException failure, boolean asked) {
    if (failure.isEngineFault() || failure.getMessage().startsWith("Out of Memory")) {
      throw new OutageException(
          "its query could not finish: "
              + failure.getMessage()
              + " Make room in the state folder, or raise -Xmx, which is also the query's limit.",
          failure);
    }
    String reason =
        "the query fails on the upstream's rows, so the table stays as it was: "
            + failure.getMessage();
    if (asked) {
      throw new UsageException(reason, failure);
    }
    if (!step.isLast()) {
      return;
    }
    try (Inflow inflow = new Inflow(step.target(), List.of())) {
      inflow.refuse(FileStatus.FAILED, reason);
      commits.commit(inflow, place.tried(step.attempt()));
    }
  }

  private String recipe() {
    return config.fingerprint() + " " + step.upstream().schema().schemaId();
  }
}
