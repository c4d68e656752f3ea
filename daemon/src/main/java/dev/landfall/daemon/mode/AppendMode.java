package dev.landfall.daemon.mode;

import dev.landfall.catalog.merge.Append;
import dev.landfall.catalog.merge.Mode;

/** Every row is added, and leaves again only with its file. */
public final class AppendMode implements LoadMode {
  @Override
  public Mode operation(BatchFacts batch) {
    return new Append(batch.rowsOfReplacedFiles());
  }

  @Override
  public boolean keepsRowsByFile() {
    return true;
  }
}
