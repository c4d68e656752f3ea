package dev.landfall.daemon.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.landfall.catalog.commit.NewTable;
import dev.landfall.catalog.storage.Locations;
import dev.landfall.daemon.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** What another engine or catalog relies on stays until the user says otherwise. */
class AdoptedTableTest extends UpkeepCase {
  @Test
  void snapshotsAndOrphansEachGoOnlyByTheirOwnSetting() throws IOException {
    Table owners =
        NewTable.create(
            lake.catalog(),
            TableIdentifier.parse(Lake.TABLE),
            new Schema(Types.NestedField.optional(1, "id", Types.LongType.get())),
            2,
            Map.of("history.expire.max-snapshot-age-ms", "0"));
    owners.newAppend().commit();
    long first = lake.snapshot();
    lake.load("a.csv", "id\n1\n");
    Path stray = Files.writeString(folder(Lake.TABLE).resolve("data/staged.parquet"), "theirs");
    Files.setLastModifiedTime(stray, FileTime.fromMillis(0));

    maintain();
    assertThat(lake.table().snapshot(first)).isNotNull();
    assertThat(stray).exists();

    lake.configure("maintenance: {keep-snapshots: 0s}");
    JsonNode report = maintain();
    assertThat(report.get("snapshots_expired").asInt()).isPositive();
    assertThat(lake.table().snapshot(first)).isNull();
    assertThat(stray).exists();

    lake.configure("maintenance: {orphans-after: 3d}");
    maintain();
    assertThat(stray).doesNotExist();
    assertThat(lake.rows("id")).containsExactly("1");
  }

  @Test
  void withoutGarbageCollectionOldMetadataFilesStayToo() {
    lake.configure("properties: {write.metadata.previous-versions-max: '1'}");
    lake.load("a.csv", "id\n1\n");
    lake.table().updateProperties().set("gc.enabled", "false").commit();
    String registered =
        ((HasTableOperations) lake.table()).operations().current().metadataFileLocation();
    for (int n = 2; n < 5; n++) {
      lake.load(n + ".csv", "id\n" + n + "\n");
    }
    assertThat(Locations.path(registered)).exists();
  }
}
