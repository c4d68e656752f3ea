package dev.landfall.daemon.mode;

import dev.landfall.catalog.merge.Keyed;
import dev.landfall.catalog.merge.Mode;

/** The table equals the newest export. */
public final class MirrorMode implements LoadMode {
  @Override
  public Mode operation(BatchFacts batch) {
    return new Keyed(true, batch.date());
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
