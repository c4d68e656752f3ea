package dev.landfall.catalog.open;

import dev.landfall.catalog.storage.AwsSettings;
import java.util.Map;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.aws.glue.GlueCatalog;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;

/** The AWS Glue Data Catalog, which fences commits by its tables' version ids. */
final class GlueTables extends GlueCatalog {
  private GlueTables() {}

  static Catalog open(String name, Map<String, String> properties) {
    GlueTables catalog = new GlueTables();
    catalog.initialize(name, MetadataFileIO.inFrontOf(AwsSettings.withDefaults(properties)));
    return catalog;
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier table) {
    return new MetastoreOperations(super.newTableOps(table));
  }
}
