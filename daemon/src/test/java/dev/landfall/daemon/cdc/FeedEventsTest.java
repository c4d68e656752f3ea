package dev.landfall.daemon.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.Lake;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FeedEventsTest extends FeedFixture {
  private static final String HEARTBEAT = "{'ts_ms':5}";
  private static final String BEGIN =
      "{'status':'BEGIN','id':'571:100','event_count':null,'ts_ms':5}";

  @Test
  void recordsThatChangeNoRowArePassedOver() {
    load(HEARTBEAT);
    load(
        BEGIN,
        event("c", 100, "'id':1"),
        "{'ddl':'alter table','source':{'table':'other'}}",
        HEARTBEAT);
    lake.configure("key: id, cdc: {op-column: __op}");
    load(BEGIN, "{'id':2,'__op':'c'}", "null", HEARTBEAT);

    assertThat(lake.rows("id")).containsExactly("1", "2");
    assertThat(lake.table().schema().findField("status")).isNull();
  }

  @Test
  void onlyTheTablesThatBelongTogetherAreMixed() {
    load(event("c", 100, "'id':1"));
    assertThat(refusal(event("c", 200, "'id':2").replace("items", "items_2024")))
        .contains("public.items_2024", "public.items", "table.include.list");

    lake.configure("key: id, cdc: {debezium: {tables: 'items*'}}");
    lake.run();
    assertThat(lake.rows("id")).containsExactly("1", "2");
    assertThat(refusal(event("c", 300, "'id':3").replace("items", "orders")))
        .contains("public.orders");
  }

  @Test
  void anotherTableIsSeenWithinTheFirstBatch() {
    land(event("c", 100, "'id':1"));

    assertThat(refusal(event("c", 200, "'id':2").replace("items", "orders")))
        .contains("orders", "items");
    assertThat(lake.rows("id")).containsExactly("1");
  }

  @Test
  void aTruncateOfOnePartitionIsHeld() {
    lake.configure("key: id, cdc: {debezium: {tables: 'public.items*'}}");
    load(event("c", 100, "'id':1"), event("c", 200, "'id':2").replace("items", "items_2"));

    assertThat(refusal(event("t", 300, ""))).contains("publish.via.partition.root");
  }

  @Test
  void aRenamedColumnIsHeldButAddedAndDroppedOnesAreNot() {
    load(event("c", 100, "'id':1,'shelf':'a','old':1"));
    load(event("c", 200, "'id':2,'shelf':'b'"), event("c", 300, "'id':3,'shelf':'c','more':1"));
    assertThat(refusal(event("u", 400, "'id':1,'rack':'d','more':1")))
        .contains("rename: {rack: shelf}");

    lake.configure(DEBEZIUM + ", rename: {rack: shelf}");
    lake.run();
    assertThat(lake.rows("shelf")).containsExactly("b", "c", "d");
  }

  @ParameterizedTest
  @ValueSource(strings = {"'id':7,'sku':0", "'id':7,'sku':null", "'id':7"})
  void aDeleteWithoutItsKeyFails(String before) {
    lake.configure("key: sku, cdc: debezium");
    load(event("c", 100, "'id':7,'sku':5"), event("c", 110, "'id':8,'sku':0"));

    assertThat(refusal(event("d", 200, before))).contains("sku", "REPLICA IDENTITY");
    assertThat(lake.rows("sku")).containsExactly("0", "5");
  }

  @ParameterizedTest
  @ValueSource(strings = {"'id':0,'v':''", "'id':0,'v':'a'"})
  void aKeyMayReallyBeZero(String before) {
    load(event("c", 100, "'id':0,'v':'a'"));
    load(event("d", 200, before), event("d", 200, before));
    load(event("d", 200, before));

    assertThat(lake.rows("id")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "_change_type,insert,update_preimage,update_postimage",
    "op,+I,-U,+U",
    "__$operation,2,3,4"
  })
  void anUpdateMayComeAsTwoImages(String column, String insert, String before, String after) {
    lake.configure("key: id, sequence-by: seq, cdc: {op-column: '" + column + "'}");
    String rows = column + ",id,seq,v\n";
    lake.load("1.csv", rows + "I,1,1,old\nI,2,1,old\nI,3,1,old\n".replace("I", insert));
    String inTurn =
        "B,1,2,old\nA,1,2,new\n".replace("B", "\1").replace("A", after).replace("\1", before);
    assertThat(Lake.counts(lake.load("2.csv", rows + inTurn), "rows"))
        .isEqualTo("read=1 updated=1");
    lake.load(
        "3.csv",
        rows
            + after
            + ",2,3,new\n"
            + before
            + ",3,3,old\n"
            + after
            + ",4,3,moved\n"
            + before
            + ",2,3,old\n");

    assertThat(lake.rows("id", "v")).containsExactly("1,new", "2,new", "4,moved");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ", sequence-by: _commit_version",
        ", sequence-by: _commit_version, history: true"
      })
  void aDeltaCommitDeletesBeforeItInserts(String settings) {
    lake.configure("key: id, cdc: {op-column: _change_type}" + settings);
    String header = "id,v,_change_type,_commit_version\n";
    lake.load("2.csv", header + "1,same,insert,2\n");
    lake.load(
        "1.csv", header + "1,same,delete,2\n1,same,insert,1\n2,old,delete,2\n2,old,insert,1\n");

    assertThat(settings.contains("history") ? lake.rows("id", "_valid_to") : lake.rows("id"))
        .containsExactly(
            settings.contains("history") ? new String[] {"1,null", "2,2"} : new String[] {"1"});
  }

  @Test
  void sqlServersChangeTablesGoByTheirLsns() {
    lake.configure("key: id, cdc: {op-column: __$operation}");
    lake.load(
        "1.csv",
        """
        __$start_lsn,__$seqval,__$operation,id,operation
        0x0000002A000001000003,0x0000002A000001000002,4,1,new
        0x0000002A000000FF0003,0x0000002A000000FF0002,2,1,old
        0x0000002A000001000003,0x0000002A000001000002,3,1,old
        """);

    assertThat(lake.rows("id", "operation")).containsExactly("1,new");
  }

  @Test
  void theMarkerIsTheColumnThatIsSpeltLikeIt() {
    lake.configure("key: id, cdc: {op-column: op}");
    lake.load("1.csv", "OP,id,op\nD,1,I\nI,2,D\n");

    assertThat(lake.rows("id", "op")).containsExactly("1,D");
  }

  @Test
  void aTimeOfDeletionMarksADelete() {
    lake.configure("key: id, cdc: {deleted-column: deleted_at}");
    lake.load("1.csv", "id,deleted_at\n1,\n2,\n3,\n4,\n");
    lake.load(
        "2.csv", "id,deleted_at\n1,2024-03-01T12:00:00Z\n2,1709294400\n3,0000-00-00 00:00:00\n");

    assertThat(lake.rows("id")).containsExactly("3", "4");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", transform: 'select * from rows'"})
  void aColumnNamedLikeTheMarkerIsData(String settings) {
    lake.configure("key: id, cdc: {deleted-column: __deleted}" + settings);
    load(
        "{'id':1,'deleted':true,'__deleted':'false'}",
        "{'id':2,'deleted':false,'__deleted':'true'}");
    lake.load("other.csv", "__deleted,id,deleted\nfalse,3,true\n");

    assertThat(lake.rows("id", "deleted")).containsExactly("1,true", "3,true");
  }

  @Test
  void deltasCommitsMayBeKnownOnlyByTheirTimes() {
    lake.configure("key: id, sequence-by: _commit_timestamp, cdc: {op-column: _change_type}");
    String header = "id,v,_change_type,_commit_timestamp\n";
    lake.load("1.csv", header + "1,a,insert,2024-03-01 10:00:00\n");
    lake.load("2.csv", header + "1,a,insert,2024-03-01 11:00:00\n1,a,delete,2024-03-01 11:00:00\n");

    assertThat(lake.rows("id", "v")).containsExactly("1,a");
  }

  @Test
  void singersMarkerMayComeOnlyWithDeletes() {
    lake.configure("key: id, cdc: {deleted-column: _sdc_deleted_at}");
    load("{'id':1}", "{'id':2}");
    load("{'id':1,'_sdc_deleted_at':'2024-03-01T12:00:00Z'}");

    assertThat(lake.rows("id")).containsExactly("2");
  }

  @Test
  void withoutOrderingValuesTheImageBeforeMayStillComeSecond() {
    lake.configure("key: id, cdc: {op-column: op}");
    lake.load("1.csv", "op,id,v,n\ninsert,1,a,1\ninsert,2,a,1\n");
    lake.load(
        "2.csv",
        """
        op,id,v,n
        update_after,1,b,2
        update_before,1,a,2
        update_before,2,a,3
        update_after,3,a,3
        update_before,3,a,4
        update_after,4,a,4
        """);

    assertThat(lake.rows("id", "v")).containsExactly("1,b", "4,a");
  }
}
