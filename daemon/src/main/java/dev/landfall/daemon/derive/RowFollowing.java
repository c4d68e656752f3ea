package dev.landfall.daemon.derive;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.history.IncomparableException;
import dev.landfall.catalog.merge.Follow;
import dev.landfall.catalog.merge.Keyed;
import dev.landfall.catalog.merge.Lineages.Origin;
import dev.landfall.catalog.merge.Mode;
import dev.landfall.catalog.merge.OwnColumns;
import dev.landfall.catalog.merge.ReplacePartitions;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.load.Inflow;
import dev.landfall.daemon.load.Parcel;
import dev.landfall.daemon.read.Names;
import dev.landfall.daemon.read.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** One step of a table without {@code sql}: the rows added upstream are its input. */
final class RowFollowing {
  private final Step step;
  private final Commits commits;
  private final MergeConfig.Mode mode;

  RowFollowing(Step step, Commits commits) {
    this.step = step;
    this.commits = commits;
    mode = step.config().merge().mode();
  }

  void rebuild(String why) {
    commits.rebuild(why, () -> advance(Place.start(step.upstream(), ""), new Ancestry.Since(null)));
  }

  void follow(Place place) {
    Ancestry.Way way = Ancestry.from(place, step.upstream());
    if (!place.recipe().isEmpty()) {
      rebuild("it no longer has sql");
    } else if (way instanceof Ancestry.Lost lost) {
      rebuild(lost.why());
    } else {
      try {
        advance(place, way);
      } catch (IncomparableException e) {
        rebuild("upstream " + e.getMessage());
      }
    }
  }

  private void advance(Place place, Ancestry.Way way) {
    try (Arrivals arrivals = new Arrivals(step)) {
      arrivals.gather(place, way);
      List<Parcel> parcels = arrivals.parcels(place.time());
      if (parcels.isEmpty() && arrivals.leaving.isEmpty()) {
        commits.move(step.arrival("", List.of(), place.time()));
      } else if (mode == MergeConfig.Mode.APPEND) {
        loadTogether(place, parcels, new Follow(arrivals.leaving));
      } else if (mode == MergeConfig.Mode.UPSERT) {
        loadTogether(place, parcels, new Keyed(false, null));
      } else {
        loadInTurn(parcels);
      }
    }
  }

  private void loadTogether(Place place, List<Parcel> parcels, Mode merge) {
    try (Inflow inflow = new Inflow(step.target(), parcels)) {
      inflow.read(widened(inflow.committed()));
      boolean applies = inflow.plan(merge, step.approved()) != null;
      long time = parcels.isEmpty() ? place.time() : parcels.get(parcels.size() - 1).time();
      commits.commit(
          inflow,
          applies
              ? step.arrival("", origins(inflow.blocked()), time)
              : place.tried(step.attempt()));
    }
  }

  /** Where a delivery replaces rows, each is a batch of its own. */
  private void loadInTurn(List<Parcel> parcels) {
    List<Parcel> blocked = new ArrayList<>();
    for (int from = 0, to = 0; from < parcels.size(); from = to) {
      while (to < parcels.size() && parcels.get(to).delivery() == parcels.get(from).delivery()) {
        to++;
      }
      try (Inflow inflow = new Inflow(step.target(), parcels.subList(from, to))) {
        inflow.read(widened(inflow.committed()));
        boolean mirror = mode == MergeConfig.Mode.MIRROR;
        boolean applies =
            inflow.loadsAny()
                && inflow.plan(
                        mirror ? new Keyed(true, inflow.date()) : new ReplacePartitions(),
                        step.approved())
                    != null;
        if (applies && mirror) {
          blocked.clear();
        }
        blocked.addAll(inflow.blocked());
        boolean ends =
            to == parcels.size() || (!blocked.isEmpty() && step.config().quality().stopOnFailure());
        List<Parcel> pending = Stream.concat(blocked.stream(), parcels.stream().skip(to)).toList();
        Place place = step.arrival("", origins(pending), parcels.get(from).time());
        commits.commit(inflow, ends ? place : place.tried(""));
        if (ends) {
          return;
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
    List<String> renamed = List.copyOf(config.rename().keySet());
    for (Types.NestedField column : step.upstream().schema().columns()) {
      int rename = Names.find(renamed, column.name());
      String name =
          rename < 0 ? column.name() : requireNonNull(config.rename().get(renamed.get(rename)));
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
    return new Shape(fields, stored.untyped(), stored.dateOrders());
  }

  private boolean becameText(Types.NestedField column) {
    return column.type().typeId() == Type.TypeID.STRING
        && step.upstream().schemas().values().stream()
            .map(earlier -> earlier.asStruct().fieldType(column.name()))
            .anyMatch(type -> type != null && !type.equals(column.type()));
  }

  private static List<Origin> origins(List<Parcel> parcels) {
    return parcels.stream().map(parcel -> requireNonNull(parcel.origin())).toList();
  }
}
