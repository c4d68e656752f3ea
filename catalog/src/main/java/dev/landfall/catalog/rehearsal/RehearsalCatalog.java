package dev.landfall.catalog.rehearsal;

import dev.landfall.catalog.commit.NewTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.BaseMetastoreCatalog;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/**
 * Shows the tables of a real catalog. Commits stay in memory, and new files go to a folder that the
 * caller throws away.
 */
public final class RehearsalCatalog extends BaseMetastoreCatalog {
  private static final Set<String> PATH_PROPERTIES =
      Set.of(
          TableProperties.WRITE_DATA_LOCATION,
          TableProperties.WRITE_METADATA_LOCATION,
          TableProperties.WRITE_LOCATION_PROVIDER_IMPL,
          "write.folder-storage.path",
          "write.object-storage.path");

  private final @Nullable Catalog real;
  private final Path folder;
  private final Map<TableIdentifier, TableOperations> tables = new ConcurrentHashMap<>();

  /** {@code real} is null if that catalog has not been created yet. */
  public RehearsalCatalog(@Nullable Catalog real, Path folder) {
    this.real = real;
    this.folder = folder;
  }

  @Override
  public String name() {
    return real == null ? "rehearsal" : real.name();
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier name) {
    return tables.computeIfAbsent(
        name,
        unused -> new Operations(real == null ? null : NewTable.refreshOrLoad(real, name, null)));
  }

  @Override
  protected String defaultWarehouseLocation(TableIdentifier name) {
    return folder.toString();
  }

  @Override
  public List<TableIdentifier> listTables(Namespace namespace) {
    return real == null ? List.of() : real.listTables(namespace);
  }

  @Override
  public boolean dropTable(TableIdentifier name, boolean purge) {
    throw new UnsupportedOperationException("a rehearsal drops no table");
  }

  @Override
  public void renameTable(TableIdentifier from, TableIdentifier to) {
    throw new UnsupportedOperationException("a rehearsal renames no table");
  }

  private final class Operations implements TableOperations {
    private final FileIO io;
    private @Nullable TableMetadata current;

    Operations(@Nullable Table table) {
      io = new RehearsalFileIO(table == null ? null : table.io(), folder);
      if (table != null) {
        current = redirected(((HasTableOperations) table).operations().current());
      }
    }

    @Override
    public @Nullable TableMetadata current() {
      return current;
    }

    @Override
    public @Nullable TableMetadata refresh() {
      return current;
    }

    @Override
    public void commit(@Nullable TableMetadata base, TableMetadata next) {
      current = redirected(next);
    }

    @Override
    public FileIO io() {
      return io;
    }

    @Override
    public String metadataFileLocation(String name) {
      return folder.resolve(name).toString();
    }

    @Override
    public LocationProvider locationProvider() {
      return LocationProviders.locationsFor(folder.toString(), Map.of());
    }

    private TableMetadata redirected(TableMetadata metadata) {
      return TableMetadata.buildFrom(metadata)
          .setLocation(folder.toString())
          .removeProperties(PATH_PROPERTIES)
          .discardChanges()
          .build();
    }
  }
}
