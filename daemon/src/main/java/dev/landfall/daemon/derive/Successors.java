package dev.landfall.daemon.derive;

import dev.landfall.catalog.history.RowHasher;
import dev.landfall.catalog.merge.Lineages;
import dev.landfall.catalog.rows.RowBatch;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Tells a row that was replaced from one that was removed, by the rows that came as it left. All of
 * those are added before the first question.
 */
final class Successors {
  private final int[] identity;
  private final RowHasher hasher = new RowHasher();
  private final Lineages lineages = new Lineages();
  private final LongStream.Builder added = LongStream.builder();
  private long @Nullable [] hashes;

  /** A successor has the row's lineage, or its values in these columns if there are any. */
  Successors(int[] identity) {
    this.identity = identity;
  }

  void add(RowBatch rows) {
    lineages.add(rows.filter(row -> Lineages.line(rows, row) > 0));
    for (int row = 0; identity.length > 0 && row < rows.size(); row++) {
      added.add(hash(rows, row));
    }
  }

  boolean replace(RowBatch rows, int row) {
    if (hashes == null) {
      hashes = added.build().sorted().toArray();
    }
    return lineages.contains(rows, row) || Arrays.binarySearch(hashes, hash(rows, row)) >= 0;
  }

  private long hash(RowBatch rows, int row) {
    hasher.hashKey(rows, identity, row);
    return hasher.high();
  }
}
