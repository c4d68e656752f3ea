package dev.landfall.daemon.poll;

import static dev.landfall.daemon.Lake.csv;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.Lake;
import dev.landfall.daemon.LakeTest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A file is its content, not its name. */
class FileIdentityTest extends LakeTest {
  private static final String SMALL = "id,n\n1,5\n2,6\n3,70\n";

  private static byte[] gzip(String text) {
    return Lake.gzip(text.getBytes(UTF_8));
  }

  private static byte[] zip(String... namesAndTexts) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (int i = 0; i < namesAndTexts.length; i += 2) {
        zip.putNextEntry(new ZipEntry(namesAndTexts[i]));
        zip.write(namesAndTexts[i + 1].getBytes(UTF_8));
      }
    }
    return bytes.toByteArray();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"''|''", "duplicates: load|''", "''|key: id", "on-change: append|''"})
  void packingAndUnpackingLoadNothing(String source, String table) throws IOException {
    lake.configure(source, table);
    lake.load("a.csv", SMALL);
    lake.load("b.csv", "id,n\n4,1\n");
    lake.land("a.csv.gz", gzip(SMALL));
    lake.remove("a.csv");
    assertThat(Lake.counts(lake.run(), "rows")).isEmpty();
    lake.land("a.zip", zip("a.csv", SMALL));
    lake.remove("a.csv.gz");
    assertThat(Lake.counts(lake.run(), "rows")).isEmpty();
    lake.land("a.zip", zip("again.csv", SMALL));
    assertThat(Lake.counts(lake.run(), "rows")).isEmpty();
    assertThat(lake.statuses())
        .containsExactly("a.csv:removed", "a.csv.gz:removed", "a.zip:loaded", "b.csv:loaded");
    lake.expect(0, "verify");
    lake.expect(0, "reload", "db.t", "--all");
    assertThat(lake.rows("id")).containsExactly("1", "2", "3", "4");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "key: id"})
  void aPackedCopyBesideItsOriginalIsSkipped(String table) {
    lake.configure(table);
    lake.load("a.csv", SMALL);
    lake.load("b.csv", "id,n\n3,7\n");
    lake.land("a.csv.gz", gzip(SMALL));
    assertThat(Lake.counts(lake.run(), "rows")).isEmpty();
    lake.remove("a.csv");
    assertThat(Lake.counts(lake.run(), "rows")).isEmpty();
    assertThat(lake.statuses()).contains("a.csv.gz:loaded");
  }

  @Test
  void anArchiveIsItsEntriesInAnyOrder() throws IOException {
    lake.land("a.zip", zip("x.csv", "id\n1\n", "y.csv", "id\n2\n"));
    lake.run();
    lake.land("b.zip", zip("2.csv", "id\n2\n", "1.csv", "id\n1\n"));
    lake.run();
    assertThat(lake.rows("id")).containsExactly("1", "2");
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 3000})
  void aFileThatGrewAndWasPackedAddsItsTail(int rows) {
    lake.load("app.csv", csv("id", "#", 0, rows));
    lake.land("old/app-0301.csv.gz", gzip(csv("id", "#", 0, rows + 2)));
    lake.remove("app.csv");
    assertThat(Lake.counts(lake.run(), "rows")).isEqualTo("read=2 inserted=2");
    lake.expect(0, "reload", "db.t", "old/*");
    assertThat(lake.rows("id")).hasSize(rows + 2).doesNotHaveDuplicates();
  }

  @Test
  void aShortFileIsNotContinuedInTheMiddleOfAValue() {
    lake.load("a.csv", "id\n1");
    lake.remove("a.csv");
    lake.load("b.csv", "id\n10\n");
    assertThat(lake.rows("id")).containsExactly("1", "10");
  }

  @Test
  void aMovedFileKeepsItsRejectsUntilItIsCorrectedAndLeavesItsNameFree() {
    lake.configure("columns: {n: long}, maintenance: {keep-snapshots: 0s}");
    lake.load("a.csv", "n\n1\nx\n", 3);
    lake.move("a.csv", "done/a.csv");
    lake.run();
    lake.load("a.csv", "n\n9\n");
    lake.expect(0, "maintain");
    assertThat(lake.rejects()).containsExactly("done/a.csv:3");
    lake.load("done/a.csv", "n\n1\n2\n");
    assertThat(lake.rows("n")).containsExactly("1", "2", "9");
    assertThat(lake.rejects()).isEmpty();
  }

  @Test
  void aMoveOutlastsTheUndoOfALaterLoad() {
    lake.load("a.csv", SMALL);
    lake.load("b.csv", "id,n\n4,1\n");
    lake.move("a.csv", "c.csv");
    lake.run();
    lake.expect(0, "undo", "db.t");
    lake.move("b.csv", "d.csv");
    lake.run();
    assertThat(lake.statuses()).contains("c.csv:loaded", "d.csv:undone");
    lake.load("c.csv", "id,n\n1,5\n");
    assertThat(lake.rows("id")).containsExactly("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "on-change: append", "on-change: replace"})
  void theOldestGenerationOfALogKeepsItsRows(String source) {
    lake.configure(source, "");
    lake.load("app.log", "{\"id\":1}\n");
    for (int id = 2; id <= 4; id++) {
      lake.move("app.log", "app.log.1");
      lake.load("app.log", "{\"id\":" + id + "}\n");
    }
    assertThat(lake.rows("id")).containsExactly("1", "2", "3", "4");
    lake.expect(0, "verify");
    assertThat(lake.expect(2, "reload", "db.t", "--all").err()).contains("app.log.1");
  }

  @Test
  void copytruncateIsSeenAtAnyStep() {
    lake.load("app.csv", csv("id", "#", 0, 30));
    for (int turn = 1; turn <= 3; turn++) {
      lake.load("app.csv.1", csv("id", "#", 30 * turn - 30, 30 * turn));
      lake.load("app.csv", "");
      lake.load("app.csv", csv("id", "#", 30 * turn, 30 * turn + 30));
    }
    assertThat(lake.rows("id")).hasSize(120).doesNotHaveDuplicates();
  }

  @Test
  void aCopyOfALogThatGoesOnGrowingDoublesNothing() {
    lake.load("app.csv", csv("id", "#", 0, 2));
    lake.land("app.csv.1", csv("id", "#", 0, 3));
    lake.load("app.csv", csv("id", "#", 0, 4));
    lake.configure("max-rejects: 1");
    lake.run();
    lake.expect(0, "reload", "db.t", "--all");
    assertThat(lake.rows("id")).containsExactly("0", "1", "2", "3");
  }

  @Test
  void aRetryStaysACopyWhenItsOriginalIsCorrected() {
    lake.load("a.csv", SMALL);
    lake.load("a (1).csv", SMALL);
    lake.load("a.csv", SMALL.replace("70", "7"));
    assertThat(lake.rows("n")).containsExactly("5", "6", "7");
  }

  @Test
  void aCopyThatGrowsAddsItsTail() {
    lake.load("a.csv", SMALL);
    lake.load("b.csv", SMALL);
    lake.load("b.csv", SMALL + "4,1\n");
    assertThat(lake.rows("id")).containsExactly("1", "2", "3", "4");
  }

  @Test
  void renamingAFileToAnotherDayChangesItsRows() {
    lake.configure("pattern: '{day}.csv'", "");
    lake.load("2024-03-10.csv", "n\n1\n");
    lake.move("2024-03-10.csv", "2024-03-01.csv");
    lake.run();
    assertThat(lake.rows("day", "n")).containsExactly("2024-03-01,1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"mode: mirror, key: id", "key: id", "mode: replace-partitions, partition-by: id"})
  void inTheOtherModesOnlyAMoveIsNotNew(String table) {
    lake.configure(table);
    lake.load("mon.csv", "id,v\n1,a\n");
    lake.load("tue.csv", "id,v\n1,b\n");
    lake.land("done/mon.csv", "id,v\n1,a\n");
    lake.remove("mon.csv");
    lake.run();
    assertThat(lake.rows("v")).containsExactly("b");

    lake.remove("done/mon.csv");
    lake.load("wed.csv", "id,v\n1,a\n", 3);
    assertThat(lake.reason("wed.csv")).contains("done/mon.csv", "duplicates: load");
    lake.expect(0, "approve", "db.t");
    lake.remove("tue.csv");
    lake.run();
    lake.load("thu.csv", "id,v\n1,b\n");
    assertThat(lake.rows("v")).containsExactly("b");
  }

  @Test
  void contentThatWasTakenAwayMayReturn() {
    lake.configure("settle: 0s, after-load: delete", "mode: mirror, key: id");
    for (String value : List.of("a", "b", "a")) {
      lake.load("export.csv", "id,v\n1," + value + "\n");
      assertThat(lake.rows("v")).containsExactly(value);
    }
  }

  @Test
  void aKeyedLogAddsOnlyItsTail() {
    lake.configure("key: id");
    lake.load("log.csv", SMALL);
    lake.land("log-1.csv", SMALL + "1,9\n");
    lake.remove("log.csv");
    assertThat(Lake.counts(lake.run(), "rows")).isEqualTo("read=1 updated=1");
  }

  @Test
  void loadedFilesMayBePackedTogetherAndUnpacked() throws IOException {
    lake.load("a.csv", "id\n1\n");
    lake.load("b.csv", "id\n2\n");
    lake.land("march.zip", zip("a.csv", "id\n1\n", "b.csv", "id\n2\n"));
    lake.remove("a.csv");
    lake.land("april.zip", zip("c.csv", "id\n3\n", "d.csv", "id\n4\n"));
    lake.run();
    lake.load("c.csv", "id\n3\n");
    lake.land("mixed.zip", zip("b.csv", "id\n2\n", "e.csv", "id\n5\n"));
    lake.run(3);
    assertThat(lake.reason("mixed.zip")).contains("b.csv", "duplicates");
    assertThat(lake.rows("id")).containsExactly("1", "2", "3", "4");
  }

  @Test
  void aMoveByCopyAndDeleteIsHeldHalfway() {
    lake.configure("key: id");
    lake.load("in/mon.csv", "id,v\n1,old\n");
    lake.load("in/tue.csv", "id,v\n1,new\n");
    lake.load("done/mon.csv", "id,v\n1,old\n", 3);
    assertThat(lake.rows("v")).containsExactly("new");
  }
}
