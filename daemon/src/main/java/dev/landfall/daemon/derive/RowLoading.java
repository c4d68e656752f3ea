package dev.landfall.daemon.derive;

import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.merge.Follow;
import dev.landfall.catalog.merge.Keyed;
import dev.landfall.catalog.merge.Mode;
import dev.landfall.catalog.merge.OwnColumns;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.load.Inflow;
import dev.landfall.daemon.load.Parcel;
import dev.landfall.daemon.read.Names;
import dev.landfall.daemon.read.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** One try at applying what has come and gone upstream: what all modes share of it. */
final class RowLoading {
  final Step step;
  final Commits commits;
  final Place from;
  final Arrivals arrivals;
  final List<Parcel> parcels;

  private final boolean last;

  /** With {@code last}, no other try follows, and so trouble goes on record. */
  RowLoading(Step step, Commits commits, Place from, Arrivals arrivals, boolean last) {
    this.step = step;
    this.commits = commits;
    this.from = from;
    this.arrivals = arrivals;
    this.last = last;
    parcels = arrivals.parcels();
  }

  boolean append() {
    try (Inflow inflow = read(parcels)) {
      return inflow.plan(new Follow(arrivals.withdrawn.rows), step.approved()) == null
          ? stay(inflow)
          : commit(inflow);
    }
  }

  /** Stages the parcels. */
  Inflow read(List<Parcel> some) {
    Inflow inflow = new Inflow(step.target(), some);
    try {
      inflow.read(widened(step.target().committed()));
      return inflow;
    } catch (RuntimeException e) {
      inflow.close();
      throw e;
    }
  }

  /** Commits a batch of all parcels. */
  boolean commit(Inflow inflow) {
    inflow.forget(arrivals.vanishedFiles());
    commits.commit(inflow, arrivals.place(parcels, inflow.blocked(), arrivals.time(parcels)));
    return true;
  }

  /** Leaves the table at its place, for the reason that the parcels were dropped for. */
  boolean stay(Inflow inflow) {
    if (last) {
      commits.commit(inflow, from.tried(step.attempt()));
    }
    return last;
  }

  /** The same for a reason of the whole change. */
  boolean stay(FileStatus status, String reason) {
    try (Inflow inflow = new Inflow(step.target(), parcels)) {
      inflow.refuse(status, reason);
      return stay(inflow);
    }
  }

  /** Whether the user has yet to say that withdrawn rows may leave. An undo never needed that. */
  boolean isUndecided(Set<UpstreamLog.Cause> causes) {
    return from.surplus() == Place.Surplus.UNDECIDED
        && !causes.equals(Set.of(UpstreamLog.Cause.UNDO));
  }

  String undecided() {
    return "rows that it holds have left "
        + step.derivation().from()
        + ", and it was made when such rows stayed. Set `upstream-removals: apply` to have them leave here too, or `ignore` to keep them";
  }

  /**
   * Commits each delivery as a batch of its own, until one stops the others.
   *
   * @return the parcels that are yet to load
   */
  List<Parcel> loadInTurn(List<Parcel> some, boolean approved, Function<Inflow, Mode> mode) {
    List<Parcel> blocked = new ArrayList<>();
    for (int start = 0, end = 0; ; start = end) {
      while (end < some.size() && some.get(end).delivery() == some.get(start).delivery()) {
        end++;
      }
      List<Parcel> delivery = some.subList(start, end);
      try (Inflow inflow = read(delivery)) {
        Mode merge = inflow.loadsAny() ? mode.apply(inflow) : null;
        if (merge != null
            && inflow.plan(merge, approved) != null
            && merge instanceof Keyed keyed
            && keyed.whole()) {
          blocked.clear();
        }
        blocked.addAll(inflow.blocked());
        boolean ends =
            end == some.size() || (!blocked.isEmpty() && step.config().quality().stopOnFailure());
        List<Parcel> pending =
            Stream.of(blocked, some.subList(end, some.size())).flatMap(List::stream).toList();
        Place place = arrivals.place(parcels, pending, arrivals.time(delivery));
        commits.commit(inflow, ends ? place : place.tried(""));
        if (ends) {
          return pending;
        }
      }
    }
  }

  /**
   * A column that has become text upstream does so here too, where its new values would otherwise
   * be rejected.
   */
  private Shape widened(Shape stored) {
    TableConfig config = step.config();
    if (config.quality().transform() != null) {
      return stored;
    }
    List<Shape.Field> fields = new ArrayList<>(stored.fields());
    for (Types.NestedField column : step.upstream().schema().columns()) {
      String name = KeyColumns.renamed(config, column.name());
      int position = OwnColumns.includes(column.name()) ? -1 : Names.find(stored.names(), name);
      Shape.Field field = position < 0 ? null : fields.get(position);
      if (field != null
          && field.origin() == Shape.Origin.INFERRED
          && field.type().isPrimitiveType()
          && Names.find(config.merge().sequenceBy(), name) < 0
          && becameText(column)) {
        fields.set(
            position,
            new Shape.Field(field.name(), column.type(), field.required(), field.origin()));
      }
    }
    return new Shape(fields, stored.untyped(), stored.dateOrders()).with(stored.conventions());
  }

  private boolean becameText(Types.NestedField column) {
    return column.type().typeId() == Type.TypeID.STRING
        && step.upstream().schemas().values().stream()
            .map(earlier -> earlier.asStruct().fieldType(column.name()))
            .anyMatch(type -> type != null && !type.equals(column.type()));
  }
}
