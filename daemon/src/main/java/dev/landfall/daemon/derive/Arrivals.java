package dev.landfall.daemon.derive;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.history.TableState;
import dev.landfall.catalog.merge.Lineages;
import dev.landfall.catalog.merge.Lineages.Origin;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.catalog.scan.LiveRows;
import dev.landfall.catalog.scan.StoredFile;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.load.Parcel;
import java.io.Closeable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;

/**
 * The rows that a table has yet to take from its upstream, file by file and in the order in which
 * they arrived there.
 */
final class Arrivals implements Closeable {
  /**
   * In append mode, the rows that have left. Any that share their lineage and stayed arrive again.
   */
  final Lineages leaving = new Lineages();

  private final Step step;
  private final Schema lineage;
  private final Schema schema;
  private final List<String> names;
  private final Shelf shelf;
  private final Map<Origin, Lot> lots = new HashMap<>();
  private final Set<String> shrunk = new HashSet<>();

  /** The rows of one load of one file. */
  private static final class Lot {
    final Shelf.Pile pile;
    long lastLine;
    boolean ordered = true;

    Lot(Shelf.Pile pile) {
      this.pile = pile;
    }
  }

  Arrivals(Step step) {
    this.step = step;
    lineage = Lineages.columnsOf(step.upstream().schema());
    List<Types.NestedField> own =
        step.upstream().schema().columns().stream()
            .filter(field -> !lineage.columns().contains(field))
            .toList();
    names = own.stream().map(Types.NestedField::name).toList();
    schema = new Schema(Stream.concat(own.stream(), lineage.columns().stream()).toList());
    shelf =
        new Shelf(
            step.workshop(),
            Stream.concat(own.stream(), Lineages.COLUMNS.stream())
                .map(Types.NestedField::type)
                .toList());
  }

  /** Reads all that came after a place, and what was pending there. */
  void gather(Place place, Ancestry.Way way) {
    Lineages again = new Lineages();
    place.pending().forEach(again::add);
    if (way instanceof Ancestry.Since since) {
      step.changelog(since, schema)
          .net(
              rows -> noteDepartures(Lineages.complete(rows, lineage), again),
              rows -> {
                RowBatch all = Lineages.complete(rows, lineage);
                add(again.isEmpty() ? all : all.filter(row -> !again.contains(all, row)));
              });
    }
    Table upstream = step.upstream();
    for (StoredFile file : TableState.now(upstream).files(again.filter(upstream.schema()))) {
      LiveRows.readAt(
          upstream,
          file.data(),
          schema,
          again.positionsIn(upstream, file, step.live()),
          (rows, positions) -> add(Lineages.complete(rows, lineage)));
    }
  }

  private void noteDepartures(RowBatch rows, Lineages again) {
    step.checkpoint().run();
    IntStream.range(0, rows.size()).forEach(row -> shrunk.add(step.nameOf(Origin.of(rows, row))));
    if (step.config().merge().mode() == MergeConfig.Mode.APPEND) {
      leaving.add(rows);
      again.add(rows);
    }
  }

  private void add(RowBatch rows) {
    step.checkpoint().run();
    Map<Origin, IntStream.Builder> members = new HashMap<>();
    for (int row = 0; row < rows.size(); row++) {
      members.computeIfAbsent(Origin.of(rows, row), unused -> IntStream.builder()).add(row);
    }
    members.forEach(
        (origin, numbers) -> {
          int[] some = numbers.build().toArray();
          Lot lot = lots.computeIfAbsent(origin, unused -> new Lot(shelf.newPile()));
          for (int row : some) {
            long line = Lineages.line(rows, row);
            lot.ordered &= line >= lot.lastLine;
            lot.lastLine = line;
          }
          lot.pile.add(some.length == rows.size() ? rows : rows.select(some, some.length));
        });
  }

  /** The parcels in order; their times rise, from after the given one. */
  List<Parcel> parcels(long after) {
    Turns turns = new Turns(step.catalog(), step.derivation().from(), lots.keySet());
    List<Parcel> parcels = new ArrayList<>();
    Origin previous = null;
    long delivery = 0;
    long time = after;
    for (Origin origin : lots.keySet().stream().sorted(turns.order()).toList()) {
      if (previous == null || !turns.sameDelivery(previous, origin)) {
        delivery++;
        time = Math.max(time + 1, Objects.requireNonNullElse(origin.loadedAt(), step.time()));
      }
      previous = origin;
      Lot lot = requireNonNull(lots.get(origin));
      Shelf.Pile pile =
          lot.ordered || !step.config().merge().keyed()
              ? lot.pile
              : lot.pile.sortedBy(names.size() + 1);
      String name = step.nameOf(origin);
      parcels.add(
          new Parcel(
              name,
              origin,
              delivery,
              time,
              shrunk.contains(name),
              () -> new PileReader(names, pile, true)));
    }
    return parcels;
  }

  @Override
  public void close() {
    shelf.close();
  }
}
