package dev.landfall.daemon.derive;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.history.Changelog;
import dev.landfall.catalog.history.TableState;
import dev.landfall.catalog.merge.Lineages;
import dev.landfall.catalog.scan.LiveRows;
import dev.landfall.catalog.table.ManagedTable;
import dev.landfall.catalog.work.Workshop;
import dev.landfall.daemon.config.Derivation;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.load.Inflow;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * One move of a table to the present state of its upstream.
 *
 * @param live the deleted rows of the upstream's files
 * @param approved whether the user lets through what a guard holds
 */
record Step(
    Inflow.Target target, Catalog catalog, Table upstream, LiveRows live, boolean approved) {
  TableConfig config() {
    return target.config();
  }

  Derivation derivation() {
    return requireNonNull(config().derivation());
  }

  ManagedTable table() {
    return target.table();
  }

  Workshop workshop() {
    return table().workshop();
  }

  Runnable checkpoint() {
    return target.checkpoint();
  }

  @Nullable Long snapshotId() {
    Snapshot snapshot = upstream.currentSnapshot();
    return snapshot == null ? null : snapshot.snapshotId();
  }

  /** When the upstream came to its present state, in microseconds. */
  long time() {
    Snapshot snapshot = upstream.currentSnapshot();
    return snapshot == null ? 0 : snapshot.timestampMillis() * 1000;
  }

  /** Differs whenever another try could end otherwise. */
  String attempt() {
    return upstream.uuid()
        + " "
        + snapshotId()
        + " "
        + upstream.schema().schemaId()
        + " "
        + config().fingerprint();
  }

  /** The place that this step leads to. */
  Place arrival(String recipe, List<Lineages.Origin> pending, long time) {
    return new Place(upstream.uuid().toString(), snapshotId(), recipe, pending, attempt(), time);
  }

  String nameOf(Lineages.Origin origin) {
    return Objects.requireNonNullElse(origin.path(), derivation().from().toString());
  }

  Changelog changelog(Ancestry.Since since, Schema columns) {
    return new Changelog(
        workshop(), live, TableState.at(upstream, since.base()), TableState.now(upstream), columns);
  }
}
