package dev.landfall.daemon.source.open;

import dev.landfall.catalog.error.Secrets;
import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.storage.Locations;
import dev.landfall.daemon.config.SourceConfig;
import dev.landfall.daemon.source.Source;
import dev.landfall.daemon.source.local.LocalSource;

/** Opens a source from its configuration. */
public final class Sources {
  private Sources() {}

  /**
   * Checks the address and the options. It is cheap: the source connects when first used.
   *
   * @throws UsageException for an unknown scheme or option
   */
  public static Source open(SourceConfig config) {
    Secrets.rememberIn(config.path());
    Secrets.rememberIn(config.options());
    if (!Locations.isLocal(config.path())) {
      throw new UsageException("Unknown kind of source: " + Secrets.redact(config.path()));
    }
    if (!config.options().isEmpty()) {
      throw new UsageException("A local source takes no options: " + config.options().keySet());
    }
    return new LocalSource(Locations.path(config.path()), config.followLinks());
  }
}
