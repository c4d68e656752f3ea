package dev.landfall.daemon.poll;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.LakeTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings name columns that the first files do not have. */
class LackingColumnsTest extends LakeTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "partition-by: day(seen)",
        "key: id, partition-by: seen",
        "watermark: {column: seen, late: skip}"
      })
  void aDeclaredOneIsNull(String settings) {
    lake.configure("columns: {seen: date}, " + settings);
    lake.load("1.csv", "id\n1\n");
    lake.load("2.csv", "id,seen\n2,2024-03-01\n");
    assertThat(lake.rows("id", "seen")).containsExactly("1,null", "2,2024-03-01");
    lake.expect(0, "reload", "db.t", "--all");
    assertThat(lake.rows("id", "seen")).containsExactly("1,null", "2,2024-03-01");
  }

  @Test
  void aTableMayBePartitionedByOneLater() {
    lake.load("1.csv", "id\n1\n");
    lake.configure("columns: {region: string}, partition-by: region");
    lake.load("2.csv", "id\n2\n");
    assertThat(lake.rows("id", "region")).containsExactly("1,null", "2,null");
    assertThat(lake.table().spec().isPartitioned()).isTrue();
  }

  @Test
  void aMisspeltUpdateColumnGetsANotice() {
    lake.configure("key: id, update-columns: [stauts]");
    lake.land("1.csv", "id,status\n1,new\n");
    assertThat(lake.expect(0, "--once").err()).contains("update-columns names stauts");
  }

  @Test
  void aFeedMayStartWithATruncate() {
    lake.configure("key: id, cdc: debezium");
    lake.load("1.jsonl", "{\"op\":\"t\"}\n");
    lake.load("2.jsonl", create(1, 3));
    assertThat(lake.rows("id")).containsExactly("1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anOrderedTruncateKeepsItsPlaceFromTheStartAndThroughMaintenance(boolean oneBatch) {
    lake.configure(
        "key: id, cdc: debezium, sequence-by: source.lsn, maintenance: {keep-snapshots: 0s}");
    lake.land("1.jsonl", truncate(5));
    if (!oneBatch) {
      lake.run();
    }
    lake.load("2.jsonl", create(1, 3) + create(2, 7) + create(3, 12));
    assertThat(lake.rows("id")).containsExactly("2", "3");
    assertThat(lake.table().schema().findType("id")).hasToString("long");
    lake.load("3.jsonl", truncate(10));
    lake.expect(0, "maintain");
    lake.load("4.jsonl", create(4, 9) + create(5, 11));
    assertThat(lake.rows("id")).containsExactly("3", "5");
    lake.expect(0, "verify");
  }

  private static String truncate(int lsn) {
    return "{'op':'t','source':{'lsn':%d}}\n".formatted(lsn).replace('\'', '"');
  }

  private static String create(int id, int lsn) {
    return "{'op':'c','after':{'id':%d},'source':{'lsn':%d}}\n"
        .formatted(id, lsn)
        .replace('\'', '"');
  }
}
