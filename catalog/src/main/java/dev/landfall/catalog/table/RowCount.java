package dev.landfall.catalog.table;

import dev.landfall.catalog.cluster.Cluster;
import dev.landfall.catalog.cluster.ExecutorContext;
import dev.landfall.catalog.cluster.Task;
import dev.landfall.catalog.merge.SystemColumns;
import dev.landfall.catalog.scan.FileShares;
import dev.landfall.catalog.scan.LiveRows;
import dev.landfall.catalog.scan.StoredFile;
import dev.landfall.catalog.work.Workers;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.iceberg.Table;

/** Counts live rows; in a history or under soft deletes, without those kept only for the record. */
record RowCount(Table table) implements Task<Map<Integer, StoredFile>, Long> {
  long here(Workers workers, LiveRows live) {
    return workers.map(StoredFile.all(table), file -> count(live, file)).stream()
        .mapToLong(Long::longValue)
        .sum();
  }

  long on(Cluster cluster) {
    return cluster.map(this, FileShares.evenly(cluster, StoredFile.all(table)).shares()).stream()
        .mapToLong(Long::longValue)
        .sum();
  }

  @Override
  public Long run(ExecutorContext site, Map<Integer, StoredFile> files) {
    LiveRows live = new LiveRows();
    return files.values().stream().mapToLong(file -> count(live, file)).sum();
  }

  private long count(LiveRows live, StoredFile file) {
    String flag =
        Stream.of(SystemColumns.IS_CURRENT, SystemColumns.IS_DELETED)
            .filter(column -> table.schema().findField(column) != null)
            .findFirst()
            .orElse(null);
    if (flag == null) {
      return live.count(table, file);
    }
    Boolean retired = SystemColumns.IS_DELETED.equals(flag);
    AtomicLong count = new AtomicLong();
    live.read(
        table,
        file,
        table.schema().select(flag),
        (rows, positions) ->
            count.addAndGet(rows.filter(row -> !retired.equals(rows.column(0).get(row))).size()));
    return count.get();
  }
}
