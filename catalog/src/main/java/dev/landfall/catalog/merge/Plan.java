package dev.landfall.catalog.merge;

import dev.landfall.catalog.manifest.Tombstones;
import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.catalog.rows.RowBatch;
import java.io.Closeable;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a mode decided.
 *
 * @param choose takes a staged batch to the rows of it that are written
 * @param tombstones null in modes without a key
 */
public record Plan(
    RowCounts counts,
    UnaryOperator<RowBatch> choose,
    Removals removals,
    Tombstones.@Nullable Pending tombstones)
    implements Closeable {
  /** Writes every row that counts. */
  static Plan addingAll(Stage stage, Removals removals) {
    RowCounts counts = new RowCounts();
    counts.add(RowCounts.Outcome.INSERTED, stage.size());
    counts.add(RowCounts.Outcome.REMOVED, removals.count());
    return new Plan(
        counts,
        staged -> {
          LongColumn arrivals = Stage.arrivals(staged);
          return Stage.withoutArrivals(staged).filter(row -> stage.counts(arrivals.getLong(row)));
        },
        removals,
        null);
  }

  @Override
  public void close() {
    if (tombstones != null) {
      tombstones.close();
    }
  }
}
