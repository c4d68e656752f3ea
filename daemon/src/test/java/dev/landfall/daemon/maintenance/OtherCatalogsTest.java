package dev.landfall.daemon.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.landfall.catalog.open.CatalogSettings;
import dev.landfall.catalog.servers.RestServer;
import dev.landfall.daemon.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.iceberg.SnapshotRef;
import org.junit.jupiter.api.Test;

/** Catalogs differ in how they check a commit, and in what they keep in a table's folders. */
class OtherCatalogsTest extends UpkeepCase {
  @Test
  void maintainsOnRest() throws Exception {
    try (RestServer server =
        new RestServer(CatalogSettings.embedded(lake.root.resolve("warehouse")))) {
      server.authorize(header -> true);
      maintainOn("{type: rest, uri: '" + server.uri() + "'}");
    }
    assertThat(lake.rows("id", "v")).hasSize(6).contains("0,4th", "5,again");
    assertThat(lake.table().refs().get(SnapshotRef.MAIN_BRANCH).minSnapshotsToKeep()).isNull();
  }

  @Test
  void maintainsOnHadoop() throws IOException {
    maintainOn("{type: hadoop, warehouse: warehouse}");
    assertThat(lake.root.resolve("warehouse/db/t/metadata/version-hint.text")).exists();
  }

  private void maintainOn(String catalog) throws IOException {
    lake.writeConfig(
        "catalog: "
            + catalog
            + "\ntables:\n  db.t: {source: landing, key: id, "
            + KEEP_NOTHING
            + "}\n");
    landUpserts(0, 5);
    lake.run();
    Path data = lake.root.resolve("warehouse/db/t/data");
    Files.createFile(data.resolve("orphan.parquet"));

    JsonNode report = maintain();

    assertThat(report.get("snapshots_expired").asInt()).isGreaterThanOrEqualTo(5);
    assertThat(report.get("orphans_deleted").asInt()).isEqualTo(1);
    assertThat(data.toFile().list()).filteredOn(name -> !name.startsWith(".")).hasSize(1);
    assertThat(Lake.counts(lake.load("next.csv", "id,v\n5,again\n1,new\n"), "rows"))
        .isEqualTo("read=2 updated=1 unchanged=1");
  }
}
