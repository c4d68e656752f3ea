package dev.landfall.daemon.load;

import dev.landfall.catalog.table.ManagedTable;
import dev.landfall.daemon.choose.Candidate;
import dev.landfall.daemon.choose.Choice;
import dev.landfall.daemon.choose.PathRules;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.fetch.ContentProbe;
import dev.landfall.daemon.fetch.Fetcher;
import dev.landfall.daemon.read.RowReader;
import dev.landfall.daemon.source.Listed;
import dev.landfall.daemon.source.Source;
import java.util.List;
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
  LoadTarget target() {
    return new LoadTarget(config, reader, table, checkpoint);
  }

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
    List<Listed> files =
        choice.deliveries().stream()
            .flatMap(delivery -> delivery.files().stream())
            .map(Candidate::file)
            .toList();
    try (Fetcher fetcher = new Fetcher(source, files, table.cluster() == null)) {
      return new Attempt(this, choice, fetcher).run();
    }
  }
}
