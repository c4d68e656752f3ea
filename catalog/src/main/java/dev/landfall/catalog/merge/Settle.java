package dev.landfall.catalog.merge;

import dev.landfall.catalog.cluster.Site;
import dev.landfall.catalog.cluster.Task;
import dev.landfall.catalog.manifest.Tombstones;
import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.catalog.write.Shipment;
import java.util.List;
import org.apache.iceberg.PartitionSpec;

/**
 * The round that settles the keys of each slot, by the same {@link Resolution} as on one machine.
 * Its inputs are the incoming rows, and what {@link KeyJoin} found for them.
 *
 * @param owners for each stored file, the slot of the task that removes its rows
 */
record Settle(Target target, Keyed mode, Accepted accepted, List<Integer> owners, KeyMoves known)
    implements Task<Integer, Settle.Result> {
  static final int ROWS = 0;
  static final int LEAVING = 1;
  static final int TOMBSTONES = 2;

  record Result(RowCounts counts, KeyMoves found) {}

  @Override
  public Result run(Site site, Integer slot) {
    Stage stage = receive(site);
    Shipment tombstones =
        Shipment.byPartition(
            site, TOMBSTONES, PartitionSpec.unpartitioned(), Tombstones.SCHEMA.columns());
    Resolution resolution =
        new Resolution(
            mode,
            stage,
            new ShippedLookup(site, stage, 1, 2),
            new Tombstones.Collector(target.batch(), target.loadedAt(), tombstones::add));
    KeyMoves found = resolution.run(known, slot, site.slots(ROWS));
    Shipment rows = Shipment.byPartition(site, ROWS, target.table().spec(), stage.layout.fields);
    stage.rows.forEach(staged -> rows.add(resolution.survivors.choose(staged)));
    rows.send();
    tombstones.send();
    resolution.removed.send(site, LEAVING, owners);
    return new Result(resolution.counts, found);
  }

  private Stage receive(Site site) {
    int[] rows = new int[accepted.byFile().size()];
    Stage stage =
        site.own(new Stage(site.workshop(), target.table(), target.layout(), rows.length));
    site.receiveRows(
        0,
        Stage.fields(stage.layout),
        all -> {
          RowBatch staged = all.filter(row -> accepted.counts(Stage.arrivals(all).getLong(row)));
          LongColumn arrivals = Stage.arrivals(staged);
          for (int row = 0; row < staged.size(); row++) {
            int file = Arrival.file(arrivals.getLong(row));
            rows[file] = Math.max(rows[file], Arrival.row(arrivals.getLong(row)) + 1);
          }
          stage.add(staged);
        });
    for (Receipt whole : accepted.receipts()) {
      stage.accept(
          new Receipt(
              whole.file(), whole.reading(), rows[whole.file()], whole.truncates(), whole.time()));
    }
    return stage;
  }
}
