package dev.landfall.daemon.modes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.scan.StoredFile;
import dev.landfall.daemon.Lake;
import dev.landfall.daemon.LakeTest;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes of partitioning, of format, and of types that Iceberg cannot promote. */
class EvolutionTest extends LakeTest {
  @ParameterizedTest
  @ValueSource(strings = {"format-version: 2", "format-version: 3", "write: copy-on-write"})
  void rowsOfAnEarlierSpecAreStillUpdated(String setting) {
    lake.configure("key: id, partition-by: month(day), " + setting);
    lake.load("1.csv", "id,day,shop\n1,2025-01-01,a\n2,2025-01-02,b\n3,2025-02-01,a\n");
    lake.configure("key: id, partition-by: [shop, 'bucket(4, id)'], " + setting);

    lake.load("2.csv", "id,day,shop\n1,2025-03-01,c\n");

    assertThat(lake.table().spec().fields())
        .extracting(field -> field.transform().toString())
        .containsExactly("identity", "bucket[4]");
    assertThat(lake.rows("id", "shop")).containsExactly("1,c", "2,b", "3,a");
  }

  @Test
  void replacingPartitionsReachesIntoFilesOfAnEarlierSpec() {
    lake.configure("mode: replace-partitions, partition-by: month(day)");
    lake.load("1.csv", "day,v\n2025-01-01,a\n2025-01-02,b\n2025-02-01,c\n");
    lake.configure("mode: replace-partitions, partition-by: day");
    lake.load("2.csv", "day,v\n2025-01-02,x\n");
    assertThat(lake.rows("v")).containsExactly("a", "c", "x");

    lake.configure("mode: replace-partitions, partition-by: month(day)");
    assertThat(Lake.counts(lake.load("3.csv", "day,v\n2025-01-09,y\n"), "rows"))
        .isEqualTo("read=1 inserted=1 removed=2");
    assertThat(lake.rows("v")).containsExactly("c", "y");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aKeyWidensAndItsTombstonesStillHold(int format) throws IOException {
    lake.configure("key: id, sequence-by: at, cdc: {op-column: op}, format-version: " + format);
    lake.load("1.csv", "op,id,at\nI,1,2025-01-05\nI,2,2025-01-05\nI,3,2025-01-05\n");
    lake.load("2.csv", "op,id,at\nD,2,2025-01-07\n");
    long before = lake.snapshot();
    Map<String, Object> rowIds = rowIds();

    lake.load(
        "3.csv",
        "op,id,at\nI,007,2025-01-01T10:00:00\nU,2,2025-01-06T23:00:00\nU,3,2025-01-05T00:00:01\n");

    assertThat(lake.rows("id", "at"))
        .containsExactly("007,2025-01-01T10:00", "1,2025-01-05T00:00", "3,2025-01-05T00:00:01");
    assertThat(lake.rowsAt(before, "id", "at")).containsExactly("1,2025-01-05", "3,2025-01-05");
    assertThat(rowIds()).containsAllEntriesOf(rowIds);
    assertThat(lake.table().currentSnapshot().summary()).containsEntry("total-delete-files", "1");
  }

  @Test
  void nestedFieldsWiden() {
    lake.configure("key: id");
    lake.load(
        "1.jsonl", "{\"id\":1,\"box\":{\"size\":2,\"tag\":\"a\"},\"marks\":[1,2]}\n{\"id\":2}\n");

    lake.load("2.jsonl", "{\"id\":3,\"box\":{\"size\":2.5,\"lid\":true},\"marks\":[0.5]}\n");

    assertThat(lake.rows("id", "box", "marks"))
        .containsExactly(
            "1,Record(2.0, a, null),[1.0, 2.0]", "2,null,null", "3,Record(2.5, null, true),[0.5]");
  }

  @Test
  void theRangesOfAHistoryWidenWithItsOrdering() {
    lake.configure("key: id, sequence-by: at, history: true");
    lake.load("1.csv", "id,at,v\n1,2025-01-01,a\n1,2025-01-03,c\n");

    lake.load("2.csv", "id,at,v\n1,2025-01-02T12:00:00,b\n");

    assertThat(lake.rows("_valid_from", "_valid_to"))
        .containsExactly(
            "2025-01-01T00:00,2025-01-02T12:00",
            "2025-01-02T12:00,2025-01-03T00:00",
            "2025-01-03T00:00,null");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      2 | code            | 5          | 5                | 007                 | 007
      3 | bucket(4, code) | 5          | 5                | 007                 | 007
      2 | month(code)     | 2025-01-01 | 2025-01-01T00:00 | 2025-02-01T10:00:00 | 2025-02-01T10:00
      3 | code            |            | null             | 4                   | 4
      """)
  void aPartitionsSourceChangesType(
      int format, String term, String narrow, String widened, String wide, String stored) {
    lake.configure("key: id, partition-by: ['" + term + "'], format-version: " + format);
    String code = narrow == null ? "" : narrow;
    lake.load("1.csv", "id,code\n1," + code + "\n2," + code + "\n");
    long before = lake.snapshot();

    lake.load("2.csv", "id,code\n3," + wide + "\n");
    lake.load("3.csv", "id,code\n1," + wide + "\n");

    assertThat(lake.rows("id", "code"))
        .containsExactly("1," + stored, "2," + widened, "3," + stored);
    assertThat(lake.rowsAt(before, "id", "code")).containsExactly("1," + narrow, "2," + narrow);
    Table table = lake.table();
    assertThat(table.currentSnapshot().allManifests(table.io()))
        .allMatch(manifest -> manifest.partitionSpecId() == table.spec().specId());
  }

  @Test
  void aRollbackToBeforeAPartitionsSourceWidenedLoadsOn() {
    lake.configure("key: id, partition-by: code");
    lake.load("1.csv", "id,code\n1,5\n2,5\n");
    long before = lake.snapshot();
    lake.load("2.csv", "id,code\n3,007\n");
    lake.remove("2.csv");
    lake.table().manageSnapshots().rollbackTo(before).commit();

    lake.load("3.csv", "id,code\n1,6\n");

    assertThat(lake.rows("id", "code")).containsExactly("1,6", "2,5");
  }

  @Test
  void anUpgradeTurnsPositionDeletesIntoVectorsAsFilesAreTouched() {
    lake.configure("key: id");
    lake.load("1.csv", "id,v\n1,a\n2,b\n3,c\n");
    lake.load("2.csv", "id,v\n1,x\n");
    lake.configure("key: id, format-version: 3");

    lake.load("3.csv", "id,v\n2,y\n");

    assertThat(lake.rows("id", "v")).containsExactly("1,x", "2,y", "3,c");
    assertThat(StoredFile.all(lake.table()).stream().flatMap(file -> file.deletes().stream()))
        .extracting(file -> file.format())
        .containsExactly(FileFormat.PUFFIN);
  }

  /** Empty in format 2. */
  private Map<String, Object> rowIds() throws IOException {
    return TableAudit.read(lake.table()).stream()
        .filter(row -> row.getField("_row_id") != null)
        .collect(
            Collectors.toMap(row -> row.getField("id").toString(), row -> row.getField("_row_id")));
  }
}
