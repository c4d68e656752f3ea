package dev.landfall.catalog.open;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedCatalogTest {
  @TempDir Path folder;

  @Test
  void existsOnlyOnceOpened() throws IOException {
    CatalogSettings settings = CatalogSettings.embedded(folder.resolve("a b%20é/warehouse"));
    assertThat(Catalogs.exists(settings)).isFalse();
    assertThat(folder).isEmptyDirectory();
    Catalog catalog = Catalogs.open(settings);
    Table table =
        catalog.createTable(
            TableIdentifier.of("db", "t"),
            new Schema(Types.NestedField.optional(1, "id", Types.LongType.get())));
    table.newAppend().commit();
    assertThat(table.newScan().planFiles()).isEmpty();
    assertThat(table.location()).isEqualTo(folder + "/a b%20é/warehouse/db/t");
    ((Closeable) catalog).close();
    assertThat(Catalogs.exists(settings)).isTrue();
  }
}
