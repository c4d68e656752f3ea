package dev.landfall.daemon.load;

import dev.landfall.catalog.table.ManagedTable;
import dev.landfall.daemon.choose.Choice;
import dev.landfall.daemon.choose.PathRules;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.fetch.ContentProbe;
import dev.landfall.daemon.read.RowReader;
import dev.landfall.daemon.source.Source;
import java.util.Objects;

/**
 * What the batches of one table need.
 *
 * @param checkpoint called now and then during long work; it throws to have the work given up
 */
public record Loader(
    TableConfig config,
    Source source,
    PathRules paths,
    RowReader reader,
    ManagedTable table,
    Runnable checkpoint) {
  public void createTable() {
    table.create(
        Objects.requireNonNullElse(config.storage().formatVersion(), 2),
        config.storage().properties());
  }

  public ContentProbe probe() {
    return new ContentProbe(config, table.workshop().scratch());
  }

  Loader alsoAtCheckpoints(Runnable more) {
    return new Loader(
        config,
        source,
        paths,
        reader,
        table,
        () -> {
          more.run();
          checkpoint.run();
        });
  }

  /** Loads and commits what was chosen. The table must exist, and be freshly refreshed. */
  public Outcome load(Choice choice) {
    try (Attempt attempt = new Attempt(this, choice)) {
      return attempt.run();
    }
  }
}
