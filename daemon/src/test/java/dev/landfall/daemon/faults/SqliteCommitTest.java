package dev.landfall.daemon.faults;

import dev.landfall.catalog.open.CatalogSettings;
import java.nio.file.Path;

class SqliteCommitTest extends CommitContract {
  @Override
  CatalogSettings start(Path warehouse) {
    return CatalogSettings.embedded(warehouse);
  }

  @Override
  void expireAsPyIceberg() {
    other.expireAndClearParent();
  }
}
