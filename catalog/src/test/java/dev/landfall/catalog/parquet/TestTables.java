package dev.landfall.catalog.parquet;

import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.io.OutputFile;

/** Real Iceberg tables, kept in memory. */
final class TestTables {
  private TestTables() {}

  static Table create(Schema schema, PartitionSpec spec, Map<String, String> properties) {
    InMemoryCatalog catalog = new InMemoryCatalog();
    catalog.initialize("test", Map.of());
    catalog.createNamespace(Namespace.of("test"));
    return catalog.createTable(TableIdentifier.of("test", "rows"), schema, spec, properties);
  }

  static OutputFile newFile(Table table) {
    return table.io().newOutputFile(table.location() + "/data/" + UUID.randomUUID());
  }
}
