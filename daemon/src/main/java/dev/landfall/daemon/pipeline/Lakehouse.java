package dev.landfall.daemon.pipeline;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.error.LandfallException;
import dev.landfall.catalog.open.CatalogSettings;
import dev.landfall.catalog.open.Catalogs;
import dev.landfall.catalog.rehearsal.RehearsalCatalog;
import dev.landfall.catalog.table.ManagedTable;
import dev.landfall.catalog.work.Workers;
import dev.landfall.catalog.work.Workshop;
import dev.landfall.daemon.config.Config;
import dev.landfall.daemon.config.Derivation;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.source.open.Sources;
import java.io.Closeable;
import java.io.IOException;
import java.time.Clock;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The catalog and the shared resources of one process. The catalog is opened when first needed, and
 * again after that has failed.
 */
public final class Lakehouse implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Lakehouse.class);

  private final CatalogSettings settings;
  private final Workshop workshop;
  private final Set<TableIdentifier> configured;
  private final @Nullable Rehearsal rehearsal;
  private @Nullable Catalog real;
  private @Nullable Catalog catalog;

  public Lakehouse(Config config) {
    this(config, false);
  }

  /** With {@code dryRun}, whatever is committed is forgotten on closing. */
  public Lakehouse(Config config, boolean dryRun) {
    settings = config.catalog();
    configured = config.tables().stream().map(TableConfig::name).collect(Collectors.toSet());
    rehearsal = dryRun ? new Rehearsal(config.stateDir()) : null;
    workshop =
        new Workshop(
            Workers.forThisMachine(),
            rehearsal == null ? config.stateDir() : rehearsal.stateDir(),
            Clock.systemUTC(),
            Workshop.bufferBytesForThisMachine());
  }

  public Feed pipeline(TableConfig table, Supervisor supervisor) {
    Derivation derivation = table.derivation();
    if (derivation != null) {
      return new DerivedFeed(
          table, catalog(), workshop, configured.contains(derivation.from()), supervisor);
    }
    return new Pipeline(table, Sources.open(table.source()), catalog(), workshop, supervisor);
  }

  /**
   * Reads a table's state and creates nothing; does not call the reader if there is no such table
   * yet.
   */
  public void read(TableConfig config, Consumer<ManagedTable> reader) {
    if (!Catalogs.exists(settings)) {
      return;
    }
    try (ManagedTable table = new ManagedTable(catalog(), config.name(), workshop)) {
      table.refresh(false);
      if (table.exists()) {
        reader.accept(table);
      }
    } catch (RuntimeException e) {
      throw explain(e);
    }
  }

  /** Whatever Iceberg or a store threw, as a failure that the user can act on. */
  public LandfallException explain(RuntimeException failure) {
    return failure instanceof LandfallException expected
        ? expected
        : Catalogs.explain(settings, failure);
  }

  private synchronized Catalog catalog() {
    if (catalog == null) {
      real = rehearsal == null || Catalogs.exists(settings) ? Catalogs.open(settings) : null;
      catalog =
          rehearsal == null ? requireNonNull(real) : new RehearsalCatalog(real, rehearsal.tables());
    }
    return catalog;
  }

  @Override
  public synchronized void close() {
    workshop.workers().close();
    if (rehearsal != null) {
      rehearsal.close();
    }
    try {
      if (real instanceof Closeable closeable) {
        closeable.close();
      }
    } catch (IOException | RuntimeException e) {
      LOG.debug("closing the catalog failed", e);
    }
  }
}
