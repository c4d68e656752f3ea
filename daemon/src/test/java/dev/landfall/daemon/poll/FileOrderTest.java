package dev.landfall.daemon.poll;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.LakeTest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Neither batching nor timing changes the rows. */
class FileOrderTest extends LakeTest {
  private static final String BY_ID = "mode: replace-partitions, partition-by: id";
  private static final long NOON = 1_600_000_000;

  private void land(String name, String rows, long seconds) {
    lake.land(name, ("id,v\n" + rows).getBytes(UTF_8), seconds);
  }

  @ParameterizedTest
  @ValueSource(strings = {"key: id", BY_ID})
  void aLateFileLoadsUnlessItWouldRollBackAndAReloadPutsItInItsPlace(String table) {
    lake.configure(table);
    land("mon.csv", "1,mon\n2,mon\n", NOON);
    land("fri.csv", "1,fri\n", NOON + 500);
    lake.run();
    land("tue.csv", "2,tue\n3,tue\n", NOON + 100);
    land("wed.csv", "1,wed\n4,wed\n", NOON + 200);
    lake.run(3);
    assertThat(lake.reason("wed.csv")).contains("fri.csv", "order");
    assertThat(lake.rows("id", "v")).containsExactly("1,fri", "2,tue", "3,tue");

    int commits = lake.table().history().size();
    lake.expect(0, "reload", "db.t", "wed.csv");
    assertThat(lake.table().history()).hasSize(commits + 1);
    assertThat(lake.rows("id", "v")).containsExactly("1,fri", "2,tue", "3,tue", "4,wed");
    lake.expect(0, "reload", "db.t", "mon.csv");
    assertThat(lake.rows("id", "v")).containsExactly("1,fri", "2,tue", "3,tue", "4,wed");

    lake.remove("fri.csv");
    assertThat(lake.expect(2, "reload", "db.t", "mon.csv").err()).contains("fri.csv");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"U,1,a|U,1,b", "D,1,|U,1,b", "D,2,|I,2,b"})
  void whatALaterFileConfirmedOrDeletedIsNotRolledBack(String later, String late) {
    lake.configure("key: id, cdc: {op-column: op}");
    lake.land("1.csv", "op,id,v\nI,1,a\n".getBytes(UTF_8), NOON);
    lake.run();
    lake.load("3.csv", "op,id,v\n" + later + "\n");
    List<String> rows = lake.rows("id", "v");
    lake.land("2.csv", ("op,id,v\n" + late + "\n").getBytes(UTF_8), NOON + 60);
    lake.run(3);
    lake.expect(0, "reload", "db.t", "2.csv");
    assertThat(lake.rows("id", "v")).isEqualTo(rows);
  }

  @Test
  void anEditIsJudgedAgainstTheFilesOfItsOwnPoll() {
    lake.configure("key: id");
    lake.load("mon.csv", "id,v\n1,old\n");
    lake.land("tue.csv", "id,v\n2,new\n");
    lake.load("mon.csv", "id,v\n2,old\n1,old\n", 3);
    assertThat(lake.rows("id", "v")).containsExactly("1,old", "2,new");
  }

  @Test
  void anApprovedLateFileStaysTheNewestThroughAFullRefresh() {
    lake.configure("key: id");
    lake.load("tue.csv", "id,v\n1,tue\n");
    land("mon.csv", "1,mon\n", NOON);
    lake.run(3);
    lake.expect(0, "approve", "db.t");
    lake.expect(0, "reload", "db.t", "--all");
    assertThat(lake.rows("v")).containsExactly("mon");
  }

  @Test
  void reloadingAnOlderExportLeavesAMirrorAlone() {
    lake.configure("mode: mirror, key: id");
    lake.load("mon.csv", "id,v\n1,old\n");
    lake.load("tue.csv", "id,v\n1,new\n");
    assertThat(lake.expect(0, "reload", "db.t", "mon.csv").err()).contains("older than the export");
    assertThat(lake.rows("v")).containsExactly("new");
  }

  @ParameterizedTest
  @CsvSource({"'1,old', -100", "',no key', 100"})
  void aCorrectionOfAnExportThatNeverLoadedDoesNotRollAMirrorBack(String row, int seconds) {
    lake.configure("mode: mirror, key: id");
    land("first.csv", "1,first\n", NOON);
    lake.run();
    land("late.csv", row + "\n", NOON + seconds);
    land("next.csv", "1,new\n", NOON + 200);
    lake.run(seconds < 0 ? 0 : 3);
    for (int correction = 1; correction <= 2; correction++) {
      land("late.csv", "1,corrected" + correction + "\n", NOON + 1000L * correction);
      lake.run(3);
      assertThat(lake.rows("v")).containsExactly("new");
    }
    lake.expect(0, "approve", "db.t");
    assertThat(lake.rows("v")).containsExactly("corrected2");
  }

  @Test
  void underAfterLoadTheNameOfAFailedExportIsFreeForTheNext() {
    lake.configure("after-load: delete, settle: 0s", "mode: mirror, key: id");
    land("export.csv", ",no key\n", NOON);
    land("export-fixed.csv", "1,fixed\n", NOON + 100);
    lake.run(3);
    land("export.csv", "1,next\n", NOON + 1000);
    lake.run();
    assertThat(lake.rows("v")).containsExactly("next");
  }

  @ParameterizedTest
  @CsvSource({
    "orders-2024-03-01.csv, orders-2024-03-02.csv",
    "b-20240301-ab12.csv, a-20240302-9f3c.csv",
    "year=2023/month=12/day=31/x.csv, year=2024/month=01/day=01/x.csv",
    "31-01-2024.csv, 01-02-2024.csv",
    "9.csv, 10.csv",
    "o-12-2023.csv, o-01-2024.csv",
    "r-Q4-2023.csv, r-Q1-2024.csv",
    "001_initial.csv, 002_fix.csv",
    "p-31-Mar-2024.csv, p-1-Apr-2024.csv",
    "January-2024.csv, February-2024.csv",
    "batch-1.csv.txt, batch-2.csv",
    "app.csv.2, app.csv.1"
  })
  void withinAMomentTheNamesGiveTheOrder(String older, String newer) {
    lake.configure("key: id, batch: {max-files: 1}");
    land(newer, "1,new\n", NOON);
    land(older, "1,old\n", NOON + 3);
    lake.run();
    assertThat(lake.rows("v")).containsExactly("new");
  }

  @Test
  void aSecondCheckoutDoesNotMakeABackfillTheNewest() {
    lake.configure("key: id");
    land("2024-03-02.csv", "1,new\n", NOON);
    lake.run();
    land("2024-03-02.csv", "1,new\n", NOON + 1000);
    land("2024-03-01.csv", "1,old\n", NOON + 1001);
    lake.run(3);
    assertThat(lake.rows("v")).containsExactly("new");
  }

  @Test
  void datesThatReadBothWaysAreHeldUntilAnOrderIsWritten() {
    lake.configure("key: id");
    land("01-02-2024.csv", "1,first\n", NOON);
    land("02-01-2024.csv", "1,second\n", NOON + 1);
    lake.run(3);
    assertThat(lake.reason("01-02-2024.csv")).contains("source.order");
    lake.configure("order: modified", "key: id");
    lake.run();
    assertThat(lake.rows("v")).containsExactly("second");
  }

  @Test
  void aWrittenOrderDecides() {
    lake.configure("order: modified", "key: id");
    land("2.csv", "1,first\n", NOON);
    land("1.csv", "1,second\n", NOON + 1);
    lake.run();
    assertThat(lake.rows("v")).containsExactly("second");
  }

  @ParameterizedTest
  @ValueSource(strings = {"mode: mirror, key: id", "key: id", BY_ID})
  void aFileFromTheFutureStandsWhereItCame(String table) {
    lake.configure("settle: 0s", table);
    long future = Instant.now().plus(Duration.ofDays(7000)).getEpochSecond();
    land("a.csv", "1,a\n", future);
    lake.run();
    lake.load("b.csv", "id,v\n1,b\n");
    assertThat(lake.rows("v")).containsExactly("b");
    land("c.csv", "1,c\n", future);
    lake.load("d.csv", "id,v\n1,d\n", 3);
    assertThat(lake.rows("v")).containsExactly("d");
    assertThat(lake.reason("c.csv")).contains("future", "order");
  }

  @Test
  void filesThatEachKeepTheirOwnKeysAreNotHeld() {
    lake.configure("key: id");
    for (String value : List.of("a", "b", "c")) {
      lake.land("north.csv", "id,v\n1,same\n2," + value + "\n");
      lake.load("south.csv", "id,v\n3,same\n4," + value + "\n");
    }
    assertThat(lake.rows("v")).containsExactly("c", "c", "same", "same");
  }

  @Test
  void aTimeSomeHoursAheadCountsOnlyIfTheNamesAgree() {
    lake.configure("settle: 0s", "key: id");
    long now = Instant.now().getEpochSecond();
    land("2024-03-02.csv", "1,second\n", now + 10_000);
    land("2024-03-01.csv", "1,first\n", now);
    lake.run();
    land("2024-03-03.csv", "1,third\n", now + 20_000);
    land("2024-03-04.csv", "1,fourth\n", now + 30);
    lake.run(3);
    assertThat(lake.rows("v")).containsExactly("fourth");
  }
}
