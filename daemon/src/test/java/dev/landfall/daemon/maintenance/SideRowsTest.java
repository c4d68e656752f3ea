package dev.landfall.daemon.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.Lake;
import org.junit.jupiter.api.Test;

class SideRowsTest extends UpkeepCase {
  private static final String FEED = "key: id, sequence-by: seq, cdc: {op-column: op}, ";

  @Test
  void undoneRowsStayWhileASnapshotLeadsToThem() {
    lake.configure("columns: {id: long}, " + KEEP_NOTHING);
    lake.load("1.csv", "id\n1\n");
    lake.load("2.csv", "id\n2\nbad\n", 3);
    lake.table().manageSnapshots().createTag("t", lake.snapshot()).commit();
    lake.expect(0, "undo", Lake.TABLE);

    maintain();
    assertThat(sideRows("files", "path", "status")).contains("2.csv,loaded");
    assertThat(sideRows("rejects", "raw")).containsExactly("bad");

    lake.table().manageSnapshots().removeTag("t").commit();
    maintain();
    assertThat(sideRows("files", "path", "status")).containsExactly("1.csv,loaded", "2.csv,undone");
    assertThat(sideRows("rejects", "raw")).isEmpty();
    assertThat(lake.statuses()).containsExactly("1.csv:loaded", "2.csv:undone");
  }

  @Test
  void rejectsOfAnEarlierVersionGoWithItsLastSnapshot() {
    lake.configure("columns: {id: long}");
    lake.load("1.csv", "id\n1\nfirst\n", 3);
    lake.load("2.csv", "id\n2\nother\n", 3);
    lake.load("1.csv", "id\n1\n3\nsecond\n", 3);

    maintain();
    assertThat(sideRows("rejects", "raw")).containsExactly("first", "other", "second");

    lake.configure("columns: {id: long}, " + KEEP_NOTHING);
    maintain();
    assertThat(sideRows("rejects", "raw")).containsExactly("other", "second");
    assertThat(lake.rejects()).containsExactly("1.csv:4", "2.csv:3");
  }

  @Test
  void theGreatestTombstoneOfAKeyStillBarsOlderChanges() {
    lake.configure(FEED + KEEP_NOTHING);
    lake.land("1.csv", "op,id,seq\nI,1,1\nD,2,9\nD,3,1\n");
    lake.load("2.csv", "op,id,seq\nD,2,10\n");

    assertThat(maintain("db.t__tombstones").get("rows_pruned").asInt()).isEqualTo(1);

    assertThat(Lake.counts(lake.load("3.csv", "op,id,seq\nU,2,9\nU,3,0\n"), "rows"))
        .isEqualTo("read=2 stale=2");
    assertThat(sideRows("tombstones", "sequence")).hasSize(2).anyMatch(text -> text.contains("10"));
  }

  @Test
  void tombstonesGoAfterKeepTombstones() {
    lake.configure(FEED + "maintenance: {keep-tombstones: 1h}");
    lake.load("1.csv", "op,id,seq\nI,1,1\nD,2,9\n");
    maintain();
    assertThat(sideRows("tombstones", "key")).hasSize(1);

    lake.configure(FEED + "maintenance: {keep-tombstones: 0s}");
    maintain();

    assertThat(sideRows("tombstones", "key")).isEmpty();
    lake.load("2.csv", "op,id,seq\nU,2,5\n");
    assertThat(lake.rows("id")).containsExactly("1", "2");
  }

  @Test
  void doesNotCoverUpARolledBackSideTable() {
    lake.configure("columns: {id: long}, " + KEEP_NOTHING);
    lake.load("2.csv", "id\n2\nbad\n", 3);
    long first = lake.table("db.t__rejects").currentSnapshot().snapshotId();
    lake.load("3.csv", "id\n3\nbad\n", 3);
    lake.table("db.t__rejects").manageSnapshots().rollbackTo(first).commit();

    lake.expect(1, "maintain");

    assertThat(lake.table("db.t__rejects").snapshots()).hasSize(2);
  }
}
