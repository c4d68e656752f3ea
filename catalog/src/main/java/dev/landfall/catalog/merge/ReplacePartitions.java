package dev.landfall.catalog.merge;

import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.catalog.scan.LiveRows;
import dev.landfall.catalog.scan.StoredFile;
import dev.landfall.catalog.write.Partitioner;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.TypeUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Replaces exactly the partitions that the staged rows fall in. */
public record ReplacePartitions() implements Mode {
  @Override
  public Plan plan(Stage stage, Stored stored) {
    Table table = stage.table;
    Set<List<@Nullable Object>> replaced = ConcurrentHashMap.newKeySet();
    stage.rows.forEach(
        staged -> {
          RowBatch counted =
              staged.filter(row -> stage.counts(Stage.arrivals(staged).getLong(row)));
          replaced.addAll(new Partitioner(table.spec(), stage.fields()).split(counted).keySet());
        });
    Removals removals = new Removals();
    stage
        .workshop
        .workers()
        .forEach(
            replaced.isEmpty() ? List.of() : StoredFile.all(table),
            file -> {
              if (file.data().specId() != table.spec().specId()) {
                removals.add(file, rowsWithin(replaced, table, file, stored.live()));
              } else if (replaced.contains(Partitioner.partitionOf(file.data(), table.spec()))) {
                removals.add(
                    file,
                    RoaringBitmap.flip(
                        stored.live().deleted(table, file), 0, file.data().recordCount()));
              }
            });
    return Plan.addingAll(stage, removals);
  }

  /** A file written under an earlier spec may straddle today's partitions. */
  private static RoaringBitmap rowsWithin(
      Set<List<@Nullable Object>> partitions, Table table, StoredFile file, LiveRows live) {
    Schema sources =
        TypeUtil.select(
            table.schema(),
            table.spec().fields().stream()
                .map(PartitionField::sourceId)
                .collect(Collectors.toSet()));
    Partitioner partitioner = new Partitioner(table.spec(), sources.columns());
    RoaringBitmap within = new RoaringBitmap();
    live.read(
        table,
        file,
        sources,
        (batch, positions) ->
            partitioner
                .split(batch)
                .forEach(
                    (partition, rows) -> {
                      if (partitions.contains(partition)) {
                        Arrays.stream(rows.numbers(), 0, rows.count())
                            .forEach(row -> within.add(positions[row]));
                      }
                    }));
    return within;
  }
}
