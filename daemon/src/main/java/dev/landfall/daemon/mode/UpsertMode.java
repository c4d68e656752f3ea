package dev.landfall.daemon.mode;

import dev.landfall.catalog.merge.Keyed;
import dev.landfall.catalog.merge.Mode;

/** Each key has the row of its newest change. */
public final class UpsertMode implements LoadMode {
  @Override
  public Mode operation(BatchFacts batch) {
    return new Keyed(batch.isFullExtract(), batch.date());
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
