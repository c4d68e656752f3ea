package dev.landfall.daemon.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Catalog.TableBuilder;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** A real catalog with a trap on the next commit to one of its tables. */
final class WatchedCatalog implements Catalog {
  /** Runs in place of a commit; {@code send} delivers the request, now or later. */
  interface Trap {
    void spring(Runnable send);
  }

  private final Catalog real;
  private final Map<String, Deque<Trap>> traps = new HashMap<>();

  WatchedCatalog(Catalog real) {
    this.real = real;
  }

  void onNextCommit(String table, Trap trap) {
    traps.computeIfAbsent(table, unused -> new ArrayDeque<>()).add(trap);
  }

  /** Lets something happen between the planning of the next commit and its arrival. */
  void beforeNextCommit(String table, Runnable event) {
    onNextCommit(
        table,
        send -> {
          event.run();
          send.run();
        });
  }

  boolean allSprung() {
    return traps.values().stream().allMatch(Deque::isEmpty);
  }

  @Override
  public Table loadTable(TableIdentifier name) {
    Table table = real.loadTable(name);
    return new BaseTable(
        new Watched(name.toString(), ((HasTableOperations) table).operations()), table.name());
  }

  @Override
  public TableBuilder buildTable(TableIdentifier name, Schema schema) {
    return real.buildTable(name, schema);
  }

  @Override
  public List<TableIdentifier> listTables(Namespace namespace) {
    return real.listTables(namespace);
  }

  @Override
  public boolean dropTable(TableIdentifier name, boolean purge) {
    return real.dropTable(name, purge);
  }

  @Override
  public void renameTable(TableIdentifier from, TableIdentifier to) {
    real.renameTable(from, to);
  }

  private final class Watched implements TableOperations {
    private final String name;
    private final TableOperations operations;

    Watched(String name, TableOperations operations) {
      this.name = name;
      this.operations = operations;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata updated) {
      Trap trap = traps.containsKey(name) ? traps.get(name).poll() : null;
      if (trap == null) {
        operations.commit(base, updated);
        return;
      }
      // A request in flight knows nothing of what its sender learns meanwhile.
      TableOperations wire =
          ((HasTableOperations) real.loadTable(TableIdentifier.parse(name))).operations();
      TableMetadata seen = wire.current();
      assertThat(seen.metadataFileLocation()).isEqualTo(base.metadataFileLocation());
      trap.spring(() -> wire.commit(seen, updated));
    }

    @Override
    public TableMetadata current() {
      return operations.current();
    }

    @Override
    public TableMetadata refresh() {
      return operations.refresh();
    }

    @Override
    public FileIO io() {
      return operations.io();
    }

    @Override
    public String metadataFileLocation(String file) {
      return operations.metadataFileLocation(file);
    }

    @Override
    public LocationProvider locationProvider() {
      return operations.locationProvider();
    }

    @Override
    public TableOperations temp(TableMetadata uncommitted) {
      return operations.temp(uncommitted);
    }
  }
}
