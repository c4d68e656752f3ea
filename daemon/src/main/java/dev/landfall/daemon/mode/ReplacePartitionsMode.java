package dev.landfall.daemon.mode;

import dev.landfall.catalog.merge.ReplacePartitions;
import dev.landfall.catalog.merge.WriteOperation;

/** Each partition has the rows of the last delivery that had any for it. */
public final class ReplacePartitionsMode implements LoadMode {
  @Override
  public WriteOperation operation(BatchFacts batch) {
    return new ReplacePartitions();
  }

  @Override
  public boolean replacesPartitions() {
    return true;
  }

  @Override
  public LoadMode rowByRow() {
    return new AppendMode();
  }
}
