package dev.landfall.daemon.mode;

import dev.landfall.catalog.merge.KeyedMerge;
import dev.landfall.catalog.merge.WriteOperation;

/** The table equals the newest export. */
public final class MirrorMode implements LoadMode {
  @Override
  public WriteOperation operation(BatchFacts batch) {
    return new KeyedMerge(true, batch.date());
  }

  @Override
  public boolean keyed() {
    return true;
  }

  @Override
  public boolean replacesTable() {
    return true;
  }

  @Override
  public LoadMode rowByRow() {
    return new UpsertMode();
  }
}
