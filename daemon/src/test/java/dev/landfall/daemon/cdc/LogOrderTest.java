package dev.landfall.daemon.cdc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.landfall.daemon.Lake;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LogOrderTest extends FeedFixture {
  static Stream<Arguments> earlierAndLater() {
    String sqlServer =
        "'connector':'sqlserver','commit_lsn':'00000027:00000758:000%s','change_lsn':%s,'event_serial_no':%d";
    String oracle = "'connector':'oracle','scn':'%d','commit_scn':%s";
    String mongo = "'connector':'mongodb','ts_ms':%d,'ord':%d";
    return Stream.of(
        arguments("u", postgres(900), "u", postgres(1000)),
        arguments("u", postgres(900, 800L, NOON + 9000, "false"), "u", postgres(1000)),
        arguments("u", mysql(1, 7, 9000, NOON + HOUR), "u", mysql(1, 8, 400, NOON)),
        arguments("u", mysql(1, 999_999, 9000, NOON), "u", mysql(1, 1_000_000, 4, NOON)),
        arguments(
            "u",
            sqlServer.formatted("9", "'00000027:00000758:0003'", 9),
            "u",
            sqlServer.formatted("9", "'00000027:00000758:0003'", 10)),
        arguments(
            "r",
            sqlServer.formatted("9", "'NULL'", 0),
            "u",
            sqlServer.formatted("a", "'00000027:00000001:0001'", 2)),
        arguments("u", oracle.formatted(999, "'999'"), "u", oracle.formatted(1000, "'1001'")),
        arguments("u", mongo.formatted(NOON, 9), "u", mongo.formatted(NOON, 10)),
        // In flight at a snapshot, or made while it was read.
        arguments(
            "r", postgres(500, null, NOON + 900, "true"), "u", postgres(400, null, NOON, "false")),
        arguments(
            "r", postgres(500, null, NOON + HOUR, "true"), "u", postgres(400, 510L, NOON, "false")),
        arguments("r", oracle.formatted(500, null), "u", oracle.formatted(400, "'510'")),
        arguments("r", mysql(0, 7, 400, NOON + HOUR), "u", mysql(1, 7, 900, NOON)),
        arguments("r", mongo.formatted(NOON + 900, -1), "u", mongo.formatted(NOON, 1)),
        // Repeated and incremental snapshots.
        arguments("u", postgres(200), "r", postgres(500, null, NOON + HOUR, "true")),
        arguments(
            "r", postgres(200, null, NOON, "true"), "r", postgres(500, null, NOON + HOUR, "true")),
        arguments("u", postgres(200), "r", postgres(300, 290L, NOON - 900, "incremental")),
        arguments(
            "r",
            postgres(300, 290L, NOON + 900, "incremental"),
            "u",
            postgres(250, 310L, NOON, "false")),
        // A log that starts again.
        arguments("u", mysql(1, 412, 9000, NOON), "u", mysql(2, 400, 400, NOON + 1000)),
        arguments("u", mysql(1, 412, 9000, NOON), "u", mysql(1, 1, 400, NOON + 1000)),
        arguments("u", mysql(1, 412, 9000, NOON), "r", mysql(0, 1, 400, NOON + HOUR)),
        arguments("u", postgres(9000), "u", postgres(8000, 7000L, NOON + HOUR, "false")));
  }

  @ParameterizedTest
  @MethodSource("earlierAndLater")
  void theLaterChangeWinsInEitherOrder(
      String firstOp, String first, String secondOp, String second) {
    load(event(firstOp, first, "'id':1,'v':'old'"), event(secondOp, second, "'id':2,'v':'new'"));
    load(event(secondOp, second, "'id':1,'v':'new'"), event(firstOp, first, "'id':2,'v':'old'"));

    assertThat(lake.rows("id", "v")).containsExactly("1,new", "2,new");
  }

  @Test
  void anUnchangedRowStillTakesItsPosition() {
    load(event("c", 100, "'id':1,'v':'a'"));
    assertThat(Lake.counts(load(event("u", 300, "'id':1,'v':'a'")), "rows"))
        .isEqualTo("read=1 unchanged=1");
    load(event("u", 200, "'id':1,'v':'b'"));

    assertThat(lake.rows("v")).containsExactly("a");
  }

  @Test
  void aFileThatSortsEarlierIsNotHeld() {
    lake.configure("order: name", DEBEZIUM);
    load(event("u", 300, "'id':1,'v':'new'"));
    lake.load("0.jsonl", event("u", 200, "'id':1,'v':'old'").replace('\'', '"'));

    assertThat(lake.rows("v")).containsExactly("new");
  }

  @Test
  void aRowWithoutAPositionLosesToOneThatHasIt() {
    load(event("c", "", "'id':1,'v':'old'"));
    load(event("u", 1, "'id':1,'v':'new'"));

    assertThat(lake.rows("v")).containsExactly("new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"012", "021", "102", "120", "210"})
  void neitherAFillerNorANewLifeHidesAChange(String order) {
    lake.configure(DEBEZIUM + ", sequence-by: version");
    loadInOrder(
        order,
        event("c", 100, "'id':1,'version':5"),
        event("d", 200, "'id':1,'version':0") + "\n" + event("c", 300, "'id':1,'version':1"),
        event("u", 150, "'id':1,'version':6"));

    assertThat(lake.rows("version")).containsExactly("1");
  }

  @Test
  void theRowsOwnValuesDecideBetweenUpdatesUntilADeleteShowsThemWrong() {
    lake.configure(DEBEZIUM + ", sequence-by: version");
    load(event("u", 100, "'id':1,'version':5"));
    load(event("u", 400, "'id':1,'version':2"));
    assertThat(lake.rows("version")).containsExactly("5");

    assertThat(refusal(event("d", 200, "'id':1"))).contains("version", "remove `sequence-by`");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0123", "3210", "2031"})
  void aHistoryFollowsTheLog(String order) {
    lake.configure(DEBEZIUM + ", history: true");
    loadInOrder(
        order,
        event("r", postgres(100, null, NOON + 120_000, "true"), "'id':1,'v':'a'"),
        event("u", postgres(200, 190L, NOON + 60_000, "false"), "'id':1,'v':'b'"),
        event("r", postgres(300, 290L, NOON + 180_000, "incremental"), "'id':1,'v':'b'"),
        event("d", postgres(400, 390L, NOON + 240_000, "false"), "'id':1"));

    assertThat(lake.rows("v", "_valid_from", "_valid_to"))
        .containsExactly(
            "a,2024-03-01T12:01Z,2024-03-01T12:01Z", "b,2024-03-01T12:01Z,2024-03-01T12:04Z");
    lake.expect(0, "verify");
  }

  @ParameterizedTest
  @CsvSource({
    "9,10",
    "v9,v10",
    "0x00ff,0x0100",
    "0/FFFFFF,0/1000000",
    "0000002a:0009,0000002A:0010",
    "-2,1"
  })
  void textComparesAsWhatItIs(String older, String newer) {
    lake.configure("key: id, sequence-by: rev");
    String row = "{'id':%d,'rev':'%s'}";
    load(row.formatted(1, older), row.formatted(2, newer));
    load(row.formatted(1, newer), row.formatted(2, older));

    assertThat(lake.rows("rev")).containsExactly(newer, newer);
  }

  @Test
  void exportsThatAreNamedByTextAreOrderedTheSameWay() {
    lake.configure("pattern: '{rev}.csv'", "mode: mirror, key: id, sequence-by: rev");
    lake.load("v9.csv", "id,v\n1,a\n");
    lake.load("v10.csv", "id,v\n1,b\n");
    lake.load("v8.csv", "id,v\n1,c\n");
    lake.load("final.csv", "id,v\n1,d\n", 3);

    assertThat(lake.rows("v")).containsExactly("b");
    assertThat(lake.reason("final.csv")).contains("column rev is text");
  }

  @ParameterizedTest
  @CsvSource({"1.9.x,1.10.x", "draft,final", "ff,100"})
  void otherTextFailsItsFileUnlessItIsDeclared(String first, String second) {
    lake.configure("key: id, sequence-by: rev");
    load("{'id':1,'rev':'" + first + "'}");
    assertThat(refusal("{'id':1,'rev':'" + second + "'}")).contains("column rev is text");

    lake.configure("key: id, sequence-by: rev, columns: {rev: string}");
    lake.run();
    assertThat(lake.rows("rev")).containsExactly(first.compareTo(second) > 0 ? first : second);
  }

  @ParameterizedTest
  @CsvSource({"01,'1,null,A,1.jsonl'", "10,'1,null,A,2.jsonl'", "012,", "102,", "210,"})
  void aRowSentAgainUnchangedIsNoNewVersion(String order, String onlyVersion) {
    lake.configure("key: id, sequence-by: seq, history: true");
    loadInOrder(
        order, "{'id':1,'seq':1,'v':'A'}", "{'id':1,'seq':3,'v':'A'}", "{'id':1,'seq':2,'v':'B'}");

    assertThat(lake.rows("_valid_from", "_valid_to", "v", "_source_file"))
        .containsExactly(
            onlyVersion != null
                ? new String[] {onlyVersion}
                : new String[] {
                  "1,2,A," + (order.indexOf('0') + 1) + ".jsonl",
                  "2,3,B," + (order.indexOf('2') + 1) + ".jsonl",
                  "3,null,A," + (order.indexOf('1') + 1) + ".jsonl"
                });
  }

  @Test
  void aSnapshotRightAfterAFailoverIsOfTheNewLog() {
    load(event("c", mysql(1, 412, 9000, NOON), "'id':1,'v':'old'"));
    load(event("r", mysql(0, 1, 400, NOON + 60_000), "'id':1,'v':'new'"));

    assertThat(lake.rows("v")).containsExactly("new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"op-column: __op", "deleted-column: __deleted"})
  void flattenedRecordsGoByThePositionThatOrdersThem(String marker) {
    lake.configure("key: id, sequence-by: __lsn, cdc: {" + marker + "}");
    String record = "{'id':%d,'v':%s,'__op':'%s','__deleted':'%s','__lsn':%d,'__source_ts_ms':%d}";
    load(
        record.formatted(1, "'read'", "r", false, 500, NOON),
        record.formatted(2, "'moved'", "r", false, 500, NOON),
        record.formatted(4, "'read'", "r", false, 500, NOON));
    load(
        record.formatted(1, "'in flight'", "u", false, 400, NOON - 900),
        record.formatted(2, null, "d", true, 600, NOON),
        record.formatted(3, UNAVAILABLE, "c", false, 600, NOON));
    load(
        record.formatted(2, "'moved'", "u", false, 550, NOON),
        record.formatted(4, "'old'", "u", false, 300, NOON - HOUR));

    assertThat(lake.rows("id", "v")).containsExactly("1,in flight", "3,moved", "4,read");
  }
}
