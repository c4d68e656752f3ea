package dev.landfall.daemon.mode;

import dev.landfall.catalog.merge.KeyedMerge;
import dev.landfall.catalog.merge.WriteOperation;

/** Each key has the row of its newest change. */
public final class UpsertMode implements LoadMode {
  @Override
  public WriteOperation operation(BatchFacts batch) {
    return new KeyedMerge(batch.isFullExtract(), batch.date());
  }

  @Override
  public boolean keyed() {
    return true;
  }

  @Override
  public boolean changesNamedKeys() {
    return true;
  }
}
