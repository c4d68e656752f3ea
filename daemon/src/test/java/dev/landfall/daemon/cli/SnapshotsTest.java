package dev.landfall.daemon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.history.Tags;
import dev.landfall.daemon.LakeTest;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class SnapshotsTest extends LakeTest {
  private List<String> snapshots(String... fields) {
    return lake.expect(0, "snapshots", "db.t", "--json")
        .json()
        .valueStream()
        .map(
            row ->
                Arrays.stream(fields)
                    .map(field -> row.at("/" + field).toString())
                    .collect(Collectors.joining(" "))
                    .replace("\"", ""))
        .toList();
  }

  @Test
  void eachSnapshotHasTheFilesThatItLoaded() {
    assertThat(snapshots("files")).isEmpty();
    lake.land("b.csv", "id\n1\n");
    lake.load("a.csv", "id\n2\n3\n");
    Inspected.rewriteEveryFile(lake.table());
    lake.load("c.csv", "id\n007\n");
    lake.load("c.csv", "id\n\"unclosed\n", 3);

    assertThat(snapshots("writer", "files", "rows/inserted"))
        .containsExactly(
            "landfall [b.csv,a.csv] 3",
            "other [] 0",
            "landfall [] 0",
            "landfall [c.csv] 1",
            "landfall [] 0");
    assertThat(lake.expect(0, "snapshots", "db.t").out())
        .contains("3 read, 3 inserted", "b.csv, a.csv", "(current)");
  }

  @Test
  void aTagKeepsItsSnapshotUntilItIsDeleted() {
    assertThat(lake.expect(2, "tag", "db.t", "v1").err()).contains("no snapshot yet");
    lake.load("1.csv", "id\n1\n");
    String first = Long.toString(lake.snapshot());
    lake.load("2.csv", "id\n2\n");
    lake.expect(0, "tag", "db.t", "v1", "--snapshot", first);
    lake.expect(0, "tag", "db.t", "v1", "--snapshot", first);
    assertThat(lake.expect(2, "tag", "db.t", "v1").err()).contains(first, "--delete");
    assertThat(lake.expect(2, "tag", "db.t", "main", "--delete").err()).contains("is a branch");
    lake.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    assertThat(snapshots("tags", "files")).containsExactly("[v1] [1.csv]", "[] [2.csv]");

    lake.expect(0, "tag", "db.t", "v1", "--delete");
    assertThat(lake.expect(2, "tag", "db.t", "v1", "--delete").err()).contains("has no tag v1");
    lake.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    assertThat(snapshots("tags", "files")).containsExactly("[] [2.csv]");
  }

  @Test
  void aTagThatMeetsALoadLosesNeither() {
    lake.load("1.csv", "id\n1\n");
    long first = lake.snapshot();
    Tags stale = new Tags("db.t", lake.table());
    lake.load("2.csv", "id\n2\n");
    stale.create("v1", first);
    lake.load("3.csv", "id\n3\n");

    assertThat(lake.rows("id")).containsExactly("1", "2", "3");
    assertThat(lake.table().refs().get("v1").snapshotId()).isEqualTo(first);
  }
}
