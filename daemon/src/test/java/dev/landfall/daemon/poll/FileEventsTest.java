package dev.landfall.daemon.poll;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.Lake;
import dev.landfall.daemon.LakeTest;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileEventsTest extends LakeTest {
  @Test
  void aRerunOrATouchCommitsNothing() {
    lake.load("a.csv", "id,v\n1,x\n2,y\n");
    long first = lake.snapshot();
    assertThat(Lake.counts(lake.run(), "files")).isEqualTo("unchanged=1");
    assertThat(Lake.counts(lake.load("a.csv", "id,v\n1,x\n2,y\n"), "files"))
        .isEqualTo("unchanged=1");
    assertThat(lake.snapshot()).isEqualTo(first);
    assertThat(lake.rows("id", "v", "_source_file", "_source_line"))
        .containsExactly("1,x,a.csv,2", "2,y,a.csv,3");
  }

  @Test
  void oldTimesAndEqualSizesHideNothing() {
    lake.land("a.csv", "id\n1\n".getBytes(UTF_8), 1000);
    lake.run();
    lake.land("a.csv", "id\n2\n".getBytes(UTF_8), 1000);
    lake.land("late.csv", "id\n3\n".getBytes(UTF_8), 5);
    lake.run();
    assertThat(lake.rows("id")).containsExactly("2", "3");
  }

  @Test
  void aCorrectionThatFailsLeavesTheOldRowsAndCanBeTakenBack() {
    lake.land("a.csv", "id\n1\n");
    lake.load("b.csv", "id\n2\n");
    lake.load("a.csv", "id,new\n\"3\n", 3);
    assertThat(lake.rows("id")).containsExactly("1", "2");
    assertThat(lake.table().schema().findField("new")).isNull();
    assertThat(Lake.counts(lake.load("a.csv", "id\n1\n"), "rows")).isEmpty();
    assertThat(Lake.counts(lake.load("a.csv", "id\n4\n"), "rows"))
        .isEqualTo("read=1 inserted=1 removed=1");
    assertThat(lake.rows("id")).containsExactly("2", "4");
  }

  @Test
  void aFileThatFailsBeforeTheTableHasColumnsIsRemembered() {
    lake.load("a.csv", "id\n\"1\n", 3);
    long snapshot = lake.snapshot();
    assertThat(Lake.counts(lake.run(3), "files")).isEqualTo("failed=1");
    assertThat(lake.snapshot()).isEqualTo(snapshot);
    lake.remove("a.csv");
    lake.run();
    assertThat(lake.statuses()).containsExactly("a.csv:removed");
  }

  @ParameterizedTest
  @CsvSource({"replace,2,0", "append,1 2,0", "ignore,1,0", "fail,1,3"})
  void onChangeSaysWhatACorrectionMeans(String policy, String ids, int code) {
    lake.configure("on-change: " + policy, "");
    lake.load("a.csv", "id\n1\n");
    lake.load("a.csv", "id\n2\n", code);
    lake.run(code);
    assertThat(String.join(" ", lake.rows("id"))).isEqualTo(ids);
  }

  @Test
  void aGrowingFileAddsItsTailAndKeepsItsRejects() {
    lake.configure("columns: {id: long}");
    lake.load("log.csv", "id\n1\nx\n", 3);
    assertThat(Lake.counts(lake.load("log.csv", "id\n1\nx\ny\n", 3), "rows"))
        .isEqualTo("read=1 rejected=1");
    lake.load("log.csv", "id\n1\nx\ny\n2");
    assertThat(lake.rejects()).containsExactly("log.csv:3", "log.csv:4");
    lake.load("log.csv", "id\n1\nx\ny\n25\n", 3);
    assertThat(lake.rows("id", "_source_line")).containsExactly("1,2", "25,5");
    assertThat(lake.rejects()).containsExactly("log.csv:3", "log.csv:4");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 100})
  void rotatingALogLosesAndDoublesNothing(int batch) {
    lake.configure("batch: {max-files: " + batch + "}");
    lake.load("app.csv", "id\n1\n");
    for (int day = 2; day <= 4; day++) {
      for (int old = day - 1; old >= 1; old--) {
        lake.land("app." + old + ".csv", "id\n" + (day - old) + "\n");
      }
      lake.load("app.csv", "id\n" + day + "\n");
    }
    assertThat(lake.rows("id", "_source_file"))
        .containsExactly("1,app.3.csv", "2,app.2.csv", "3,app.1.csv", "4,app.csv");
  }

  @Test
  void copiesLoadIfAskedOrUnderOtherPathColumns() {
    lake.land("day=1/a%20b=x%2Fy/s.csv", "n\n5\n");
    lake.land("day=2/a%20b=__HIVE_DEFAULT_PARTITION__/s.csv", "n\n5\n");
    lake.load("day=2/a%20b=__HIVE_DEFAULT_PARTITION__/t.csv", "n\n5\n");
    assertThat(lake.rows("day", "a_b")).containsExactly("1,x/y", "2,null");
    lake.configure("duplicates: load", "");
    lake.run();
    assertThat(lake.rows("day")).containsExactly("1", "2", "2");
  }

  @Test
  void aWithdrawnFileTakesItsRowsUnlessAllHaveGone() {
    lake.configure("on-remove: delete-rows", "");
    lake.land("a.csv", "id\n1\n");
    lake.land("b.csv", "id\n2\n");
    lake.land("c.csv", "id\n3\n");
    lake.load("copy.csv", "id\n1\n");
    lake.remove("a.csv");
    lake.remove("b.csv");
    lake.run();
    assertThat(lake.rows("id", "_source_file")).containsExactly("1,copy.csv", "3,c.csv");
    lake.remove("c.csv");
    lake.remove("copy.csv");
    assertThat(Lake.counts(lake.run(3), "files")).isEqualTo("held=2");
    lake.load("c.csv", "id\n3\n", 3);
    assertThat(lake.rows("id")).containsExactly("1", "3");
    lake.expect(0, "approve", Lake.TABLE);
    assertThat(lake.rows("id")).containsExactly("3");
  }

  @Test
  void afterLoadTakesOnlyLoadedFilesAndFreesTheirNames() {
    lake.configure("settle: 0s, after-load: delete", "");
    lake.land("bad.csv", "id\n\"1\n");
    lake.load("a.csv", "id\n1\n", 3);
    lake.load("a.csv", "id\n2\n", 3);
    assertThat(lake.landing.toFile().list()).containsExactly("bad.csv");
    assertThat(Lake.counts(lake.load("a.csv", "id\n1\n", 3), "files"))
        .isEqualTo("skipped=1 failed=1");
    assertThat(lake.rows("id")).containsExactly("1", "2");
  }

  @Test
  void filtersAndMarkersChooseTheFiles() {
    lake.configure("include: '*.csv', exclude: 'old/**', ready-marker: '{file}.done'", "");
    List<String> names =
        List.of("a.csv", "x/b.csv", "old/c.csv", "d.json", ".e.csv", "_t/f.csv", "g.csv.PART");
    names.forEach(name -> lake.land(name, "id\n" + names.indexOf(name) + "\n"));
    names.stream().skip(1).forEach(name -> lake.land(name + ".done", ""));
    lake.run();
    assertThat(lake.statuses()).containsExactly("a.csv:waiting", "x/b.csv:loaded");
    lake.load("a.csv.done", "");
    assertThat(lake.rows("id")).containsExactly("0", "1");
  }

  @Test
  void onceWaitsForAFreshFileToSettle() {
    lake.configure("settle: 1s", "");
    lake.land("a.csv", "id\n1\n".getBytes(UTF_8), Instant.now().getEpochSecond() + 3600);
    assertThat(Lake.counts(lake.run(), "files")).isEqualTo("loaded=1");
  }

  @Test
  void aFolderLoadsWholeOrNotAtAllAndAgainWhenOneFileChanges() {
    lake.configure("delivery: folder, ready-marker: _SUCCESS", "mode: mirror, key: id");
    lake.land("one/r=a/0.csv", "id\n1\n");
    lake.land("one/r=b/0.csv", "id\n\"2\n");
    lake.load("one/_SUCCESS", "", 3);
    assertThat(lake.statuses()).containsExactly("one/r=a/0.csv:waiting", "one/r=b/0.csv:failed");
    lake.load("one/r=b/0.csv", "id\n2\n");
    lake.land("one/r=b/0.csv", "id\n3\n");
    assertThat(Lake.counts(lake.load("one/_SUCCESS", ""), "rows"))
        .isEqualTo("read=2 inserted=1 unchanged=1 removed=1");
    assertThat(lake.rows("id", "r")).containsExactly("1,a", "3,b");
  }

  @Test
  void windowsCommitOneByOneAndOnlyOnceClosed() {
    lake.configure("settle: 0s", "batch: {window: 3650d}");
    lake.land("a.csv", "id\n1\n".getBytes(UTF_8), 100);
    lake.land("b.csv", "id\n2\n".getBytes(UTF_8), 86_400L * 3650);
    lake.land("open.csv", "id\n3\n".getBytes(UTF_8), Instant.now().getEpochSecond());
    assertThat(Lake.counts(lake.run(), "files")).isEqualTo("loaded=2 waiting=1");
    assertThat(lake.rowsAt(lake.table().history().get(0).snapshotId(), "id")).containsExactly("1");
  }

  @Test
  void aMissingSourceIsAnErrorThatStopsNoOtherTable() {
    lake.writeConfig("tables: {db.gone: {source: nowhere}, db.t: {source: landing}}");
    lake.land("a.csv", "id\n1\n");
    assertThat(lake.expect(1, "--once").err()).contains("nowhere").doesNotContain("\tat ");
    assertThat(lake.rows("id")).containsExactly("1");
  }

  @Test
  void theRejectsOfLoadedLinesOutlastAGrowthThatFails() {
    lake.configure("columns: {n: long}, max-rejects: 1");
    String loaded = "n\n1\nx\n";
    lake.load("a.csv", loaded, 3);
    lake.load("a.csv", loaded + "y\nz\n", 3);
    assertThat(lake.statuses()).containsExactly("a.csv:failed");
    lake.load("a.csv", loaded + "2\nz\n", 3);
    assertThat(lake.rows("n")).containsExactly("1", "2");
    assertThat(lake.rejects()).containsExactly("a.csv:3", "a.csv:5");
  }

  @Test
  void aFileThatIsPutBackLosesTheRejectsOfItsBadCorrection() {
    lake.load("a.csv", "n\n1\n");
    lake.load("a.csv", "n\nxx\n", 3);
    assertThat(lake.rejects()).containsExactly("a.csv:2");
    lake.load("a.csv", "n\n1\n");
    assertThat(lake.rejects()).isEmpty();
  }
}
