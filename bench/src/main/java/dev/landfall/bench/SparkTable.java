package dev.landfall.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Spark's table through its life: one process appends, and another merges every batch. */
final class SparkTable {
  private final Workbench bench;
  private final Dataset dataset;
  private final Path warehouse;
  private @Nullable Result appended;
  private @Nullable Merges merges;

  /**
   * Cold is from the start of the process to its first commit. Warm is from one commit to the next,
   * from the third on.
   */
  record Merges(Result cold, KeyedTable.Warm warm) {}

  SparkTable(Workbench bench, Dataset dataset) {
    this.bench = bench;
    this.dataset = dataset;
    warehouse = bench.folder().resolve("spark/warehouse");
  }

  Result append() throws IOException {
    if (appended == null) {
      Folders.emptied(warehouse);
      bench.flush();
      try (Child spark = SparkJob.start("append", warehouse, bench.inputs().base(dataset))) {
        appended = bench.checked("Spark", spark.finish(), warehouse, dataset, 0);
      }
    }
    return appended;
  }

  Merges merges() throws IOException {
    if (merges == null) {
      append();
      Path[] batches = new Path[Dataset.BATCHES];
      for (int batch = 0; batch < batches.length; batch++) {
        batches[batch] = bench.inputs().batch(dataset, batch);
      }
      bench.flush();
      try (Child spark = SparkJob.start("merge", warehouse, batches)) {
        spark.nextLine();
        Cost cold = spark.soFar();
        spark.nextLine();
        List<Cost> warm = new ArrayList<>();
        while (warm.size() < batches.length - 2) {
          long between = System.nanoTime();
          spark.nextLine();
          warm.add(spark.since(between));
        }
        spark.finish();
        Result all = bench.checked("Spark", cold, warehouse, dataset, batches.length);
        merges = new Merges(all, new KeyedTable.Warm(all.costing(Cost.median(warm)), warm));
      }
    }
    return merges;
  }
}
