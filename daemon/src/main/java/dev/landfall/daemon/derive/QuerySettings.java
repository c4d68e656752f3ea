package dev.landfall.daemon.derive;

import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.config.QualityConfig;
import dev.landfall.daemon.config.TableConfig;
import java.util.Objects;

/** Where the result of a query is treated otherwise than a mirror's export. */
final class QuerySettings {
  private QuerySettings() {}

  /**
   * Without the key, since null is a group like any other. A rejected row thus leaves the table.
   */
  static TableConfig forReading(TableConfig config) {
    return with(config, config.quality(), MergeConfig.APPEND);
  }

  /** Without the default guard: a result is never cut off. */
  static TableConfig forMerging(TableConfig config) {
    QualityConfig quality = config.quality();
    QualityConfig.Guards own = quality.guards();
    QualityConfig.Guards guards =
        new QualityConfig.Guards(
            Objects.requireNonNullElse(own.maxDeleted(), 1.0), own.maxUpdated(), null);
    return with(
        config,
        new QualityConfig(null, quality.checks(), quality.maxRejects(), guards, true),
        config.merge());
  }

  private static TableConfig with(TableConfig config, QualityConfig quality, MergeConfig merge) {
    return new TableConfig(
        config.name(),
        config.source(),
        config.format(),
        config.rename(),
        config.columns(),
        TableConfig.NewColumns.ADD,
        quality,
        merge,
        null,
        config.storage(),
        config.batch(),
        config.fingerprint(),
        config.maintenance(),
        config.derivation(),
        config.dependents());
  }
}
