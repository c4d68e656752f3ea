package dev.landfall.daemon.mode;

import dev.landfall.catalog.merge.Append;
import dev.landfall.catalog.merge.WriteOperation;

/** Every row is added, and leaves again only with its file. */
public final class AppendMode implements LoadMode {
  @Override
  public WriteOperation operation(BatchFacts batch) {
    return new Append(batch.rowsOfReplacedFiles());
  }

  @Override
  public boolean keepsRowsByFile() {
    return true;
  }
}
