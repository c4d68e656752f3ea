package dev.landfall.daemon.derive;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.util.DateTimeUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A follower's history is that of its upstream, whenever and however often it is run. */
class FollowerHistoryTest extends DerivedTest {
  private static final String HISTORY = "key: id, history: true";
  private static final String COUNT = "sql: 'select 1 as id, max(v) as v from rows', " + HISTORY;

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "key: id; " + HISTORY,
        "key: id; " + HISTORY + ", sequence-by: s",
        "mode: append; " + HISTORY,
        "mode: append; " + COUNT
      })
  void filesThatLandTogetherAreVersionsEachAndAnUndoTakesOnlyTheLast(
      String upstream, String derived) {
    configure(upstream, derived);
    lake.land("a.csv", "id,s,v\n1,1,a\n");
    load("b.csv", "id,s,v\n1,2,b\n");
    load("c.csv", "id,s,v\n1,3,c\n");
    assertThat(versions()).containsExactly("a", "b", "c*");
    lake.expect(0, "undo", "db.t");
    run(0);
    assertThat(versions()).containsExactly("a", "b*");
  }

  @Test
  void tablesInBetweenPassEachVersionOn() {
    lake.writeConfig(
        """
        tables:
          db.t: {source: {path: landing, order: name}}
          db.d: {from: db.copy, key: id, history: true}
          db.keyed: {from: db.t, key: id, cdc: {op-column: op}}
          db.copy: {from: db.keyed}
        """);
    lake.land("1.csv", "op,id,v\nI,1,a\n");
    lake.land("2.csv", "op,id,v\nU,1,b\n");
    lake.land("3.csv", "op,id,v\nD,1,\n");
    lake.land("4.csv", "op,id,v\nI,1,b\n");
    run(0);
    assertThat(versions()).containsExactly("a", "b", "b*");
    load("5.csv", "op,id,v\nU,1,c\n");
    lake.expect(0, "undo", "db.t");
    run(0);
    assertThat(versions()).containsExactly("a", "b", "b*");
  }

  @ParameterizedTest
  @ValueSource(strings = {HISTORY, COUNT})
  void expiryWaitsForAFollowerThatLagsAndNoLonger(String derived) {
    configure("key: id, maintenance: {auto: true, keep-snapshots: 0s}", derived);
    loadUpstream("a.csv", "id,v\n1,a\n");
    load("b.csv", "id,v\n1,b\n");
    loadUpstream("c.csv", "id,v\n1,c\n");
    loadUpstream("d.csv", "id,v\n1,d\n");
    lake.expect(0, "maintain", "db.t");
    run(0);
    assertThat(versions()).containsExactly("a", "b", "c", "d*");
    lake.expect(0, "maintain", "db.t");
    assertThat(lake.table().snapshots()).hasSizeLessThanOrEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", sequence-by: s"})
  void anExpiryByAnotherEngineCostsOnlyTheVersionsThatWereNeverSeen(String order) {
    configure("key: id, cdc: {op-column: op}", HISTORY + order);
    load("a.csv", "op,id,s,v\nI,1,1,a\nI,2,1,gone\n");
    load("b.csv", "op,id,s,v\nU,1,2,b\n");
    loadUpstream("c.csv", "op,id,s,v\nU,1,3,c\nD,2,,\n");
    loadUpstream("d.csv", "op,id,s,v\nU,1,4,d\n");
    expire();
    run(0);
    assertThat(versions()).containsExactly("a", "b", "d*", "gone");
  }

  @ParameterizedTest
  @CsvSource({"key: id, upsert", "mode: append, upsert", "mode: append, mirror"})
  void aReloadUpstreamAddsOnlyWhatDiffers(String upstream, String mode) {
    configure(upstream, HISTORY + ", mode: " + mode);
    load("a.csv", "id,v\n1,a\n");
    load("b.csv", "id,v\n1,b\n");
    lake.expect(0, "reload", "db.t", "--all");
    run(0);
    assertThat(versions()).containsExactly("a", "b*");
  }

  @Test
  void aVersionByTimesEndsWhenItsRowLeavesAndAnEarlierTimeMayStillFollow() {
    configure("key: id, cdc: {op-column: op}", HISTORY + ", sequence-by: day");
    load("a.csv", "op,id,day,v\nI,1,2020-01-01,a\n");
    load("b.csv", "op,id,day,v\nD,1,,\n");
    LocalDate left =
        DateTimeUtil.timestampFromMicros(lake.table().history().get(1).timestampMillis() * 1000)
            .toLocalDate();
    assertThat(derived("_valid_from", "_valid_to")).containsExactly("2020-01-01," + left);
    load("c.csv", "op,id,day,v\nI,1,2020-06-01,c\n");
    assertThat(derived("_valid_from", "_valid_to"))
        .containsExactly("2020-01-01,2020-06-01", "2020-06-01,null");
  }

  @Test
  void aRowThatWasOnlyRepeatedDoesNotHideALaterOneWithAnEarlierValue() {
    configure("key: id", HISTORY + ", sequence-by: s");
    load("a.csv", "id,s,v\n1,1,a\n");
    load("b.csv", "id,s,v\n1,5,a\n");
    load("c.csv", "id,s,v\n1,3,c\n");
    assertThat(versions()).containsExactly("a", "c*");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", history: true"})
  void aReplicaOfKeptEventsGoesByTheLogWhenSomeAreWithdrawn(String history) {
    configureLog("key: id, cdc: debezium" + history);
    String event =
        "{\"op\":\"u\",\"before\":null,\"after\":{\"id\":1,\"v\":\"%s\"},\"source\":{\"connector\":\"postgresql\",\"lsn\":%d}}\n";
    load("1.jsonl", event.formatted("b", 20));
    load("2.jsonl", event.formatted("bad", 30));
    lake.remove("2.jsonl");
    load("3.jsonl", event.formatted("a", 10));
    if (history.isEmpty()) {
      assertThat(derived("v")).containsExactly("b");
    } else {
      assertThat(derived("v", "_is_current")).containsExactly("a,false", "b,true");
    }
  }

  @Test
  void theColumnsMayWidenWhileItLags() {
    configure("key: id", HISTORY);
    load("a.csv", "id,v\n1,1\n");
    loadUpstream("b.csv", "id,v\n1,2\n");
    loadUpstream("c.csv", "id,v,more\n1,3.5,x\n");
    run(0);
    assertThat(versions()).containsExactly("1.0", "2.0", "3.5*");
  }

  @Test
  void anUndoThatItCannotRepeatIsAChangeLikeAnyOther() {
    configure("key: id", HISTORY + ", maintenance: {auto: false, keep-snapshots: 0s}");
    load("a.csv", "id,v\n1,a\n");
    load("b.csv", "id,v\n1,b\n");
    lake.expect(0, "maintain", DERIVED);
    lake.expect(0, "undo", "db.t");
    run(0);
    assertThat(versions()).containsExactly("a", "b", "a*");
  }

  @Test
  void aNewFollowerDoesNotDigUpWhatAnotherEngineHasRemoved() {
    configure("", HISTORY);
    loadUpstream("a.csv", "id,v\n1,erased\n");
    loadUpstream("b.csv", "id,v\n2,b\n");
    removeAsAnotherEngine("a.csv");
    run(0);
    assertThat(versions()).containsExactly("b*");
  }

  /** By key and time; the current ones are starred. */
  private List<String> versions() {
    List<Record> records = new ArrayList<>();
    IcebergGenerics.read(lake.table(DERIVED)).build().forEach(record -> records.add(record.copy()));
    return records.stream()
        .sorted(
            Comparator.<Record, String>comparing(record -> record.getField("id").toString())
                .thenComparingLong(
                    record ->
                        record.getField("_valid_from") instanceof OffsetDateTime time
                            ? DateTimeUtil.microsFromTimestamptz(time)
                            : (Long) record.getField("_valid_from")))
        .map(
            record ->
                record.getField("v") + (record.getField("_is_current").equals(true) ? "*" : ""))
        .toList();
  }
}
