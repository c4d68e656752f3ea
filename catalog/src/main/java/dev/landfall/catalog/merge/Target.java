package dev.landfall.catalog.merge;

import dev.landfall.catalog.manifest.BatchId;
import java.util.List;
import org.apache.iceberg.Table;

/**
 * What a batch's rows are merged into.
 *
 * @param table a draft, in the shape that it will have
 * @param names the columns of the batches that files give
 * @param loadedAt in microseconds
 */
public record Target(Table table, Rules rules, List<String> names, BatchId batch, long loadedAt) {
  Layout layout() {
    return new Layout(table, rules);
  }
}
