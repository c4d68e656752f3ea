package dev.landfall.catalog.open;

import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.storage.Folders;
import dev.landfall.catalog.storage.HadoopSettings;
import dev.landfall.catalog.storage.Locations;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.jspecify.annotations.Nullable;

/** Iceberg's Hadoop catalog, where a table is a folder and a commit is a rename. */
final class FolderTables extends HadoopCatalog {
  private final @Nullable Path localWarehouse;

  private FolderTables(@Nullable Path localWarehouse) {
    this.localWarehouse = localWarehouse;
  }

  static Catalog open(String name, Map<String, String> properties) {
    String warehouse = properties.get(CatalogProperties.WAREHOUSE_LOCATION);
    if (warehouse == null) {
      throw new UsageException("A hadoop catalog needs catalog.warehouse.");
    }
    if (Locations.isS3(warehouse)) {
      throw new UsageException(
          "A hadoop catalog cannot commit safely on S3, which has no atomic rename. Use a jdbc, rest or glue catalog for "
              + warehouse
              + ".");
    }
    Configuration configuration = HadoopSettings.configuration(properties);
    Path local = Locations.isLocal(warehouse) ? Locations.path(warehouse) : null;
    if (local != null) {
      // A plain path means this machine's disk, whatever the site files say.
      configuration.set("fs.defaultFS", "file:///");
      try {
        Folders.create(local);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    FolderTables catalog = new FolderTables(local);
    catalog.setConf(configuration);
    catalog.initialize(name, properties);
    return catalog;
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier table) {
    return new FolderOperations(() -> super.newTableOps(table), localWarehouse);
  }
}
