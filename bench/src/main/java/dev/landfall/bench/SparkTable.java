package dev.landfall.bench;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Spark's table through its life: one process appends, and another merges twice. */
final class SparkTable {
  private final Workbench bench;
  private final Dataset dataset;
  private final Path warehouse;
  private @Nullable Result appended;
  private @Nullable Merges merges;

  /** Cold is from the start of the process to its first commit; warm from there to its second. */
  record Merges(Result cold, Result warm) {}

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
      Inputs inputs = bench.inputs();
      bench.flush();
      try (Child spark =
          SparkJob.start("merge", warehouse, inputs.batch(dataset, 0), inputs.batch(dataset, 1))) {
        spark.nextLine();
        Cost cold = spark.soFar();
        long between = System.nanoTime();
        spark.nextLine();
        Cost warm = spark.since(between);
        spark.finish();
        Result both = bench.checked("Spark", cold, warehouse, dataset, 2);
        merges = new Merges(both, both.costing(warm));
      }
    }
    return merges;
  }
}
