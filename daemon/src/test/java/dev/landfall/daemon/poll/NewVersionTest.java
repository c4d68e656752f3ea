package dev.landfall.daemon.poll;

import static dev.landfall.daemon.Lake.csv;
import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.Lake;
import dev.landfall.daemon.LakeTest;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A new version replaces the old only if it is a correction. */
class NewVersionTest extends LakeTest {
  private static final String HEADER = "id,day,amount";
  private static final String MARCH = csv(HEADER, "#,2024-03-01,#.5", 0, 50);

  static Stream<String> corrections() {
    return Stream.of(
        MARCH.replace("7.5", "7.25"),
        MARCH.replace("\n0,2024-03-01,0.5", ""),
        MARCH.replace("\n49,2024-03-01,49.5", ""),
        MARCH.replace("\n20,", "\n99,2024-03-01,1\n20,"),
        MARCH.strip().replace("2024-03-01", "2024/03/01"),
        csv(HEADER, "#,2024-03-01,1#00.25", 0, 50),
        csv("id,note,day,amount", "#,n#,2024-03-01,#.5", 0, 50));
  }

  @ParameterizedTest
  @MethodSource("corrections")
  void aCorrectionReplacesItsRows(String version) {
    lake.load("a.csv", MARCH);
    lake.load("a.csv", version);
    assertThat(lake.rows("id")).hasSize((int) version.lines().count() - 1).doesNotHaveDuplicates();
  }

  static Stream<String> otherFiles() {
    return Stream.of(
        csv(HEADER, "#,2024-03-02,#.5", 50, 100),
        csv(HEADER, "#,2024-03-01,#.5", 50, 55),
        csv(HEADER, "#,2024-03-02,#.5", 0, 50),
        csv(HEADER, "#,2024-03-01,#.5", 2, 52),
        csv("id,day", "#,2024-03-01", 0, 50));
  }

  @ParameterizedTest
  @MethodSource("otherFiles")
  void anotherFileUnderTheNameIsHeldUntilOnChangeDecides(String version) {
    lake.load("a.csv", MARCH);
    lake.load("a.csv", version, 3);
    assertThat(lake.reason("a.csv")).contains("on-change");
    lake.configure("max-rejects: 3");
    lake.run(3);
    lake.expect(2, "reload", "db.t", "--all");
    lake.expect(3, "reload", "db.t", "*.csv");
    assertThat(lake.rows("id")).hasSize(50);

    lake.configure("on-change: append", "");
    lake.run();
    lake.expect(0, "reload", "db.t", "a.csv");
    assertThat(lake.rows("id")).hasSize(49 + (int) version.lines().count());
    lake.expect(0, "verify");
  }

  @Test
  void largeFilesAreToldApartBySamples() {
    String whole = csv("id,v", "#,v#", 0, 30_000);
    lake.load("a.csv", whole);
    lake.load("a.csv", whole.replace("\n77,v77\n", "\n"));
    lake.load("a.csv", csv("id,v", "#,v#", 1000, 31_000), 3);
    assertThat(lake.rows("id")).hasSize(29_999);
  }

  @Test
  void aSmallLogThatStartsAgainIsHeld() {
    lake.load("log.csv", "id\n1\n");
    lake.load("log.csv", "id\n1\n2\n");
    lake.load("log.csv", "id\n3\n", 3);
    assertThat(lake.rows("id")).containsExactly("1", "2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "''|''",
        "on-change: replace|''",
        "on-change: append|''",
        "on-change: replace|key: id",
        "on-change: retract|key: id",
        "on-change: replace|mode: mirror, key: id",
        "on-change: replace|mode: replace-partitions, partition-by: day"
      })
  void nothingLetsACutOffFileThrough(String source, String table) {
    lake.configure(source, table);
    String whole = csv(HEADER, "#,2024-03-01,#00", 1, 201);
    lake.load("a.csv", whole);
    List<String> rows = lake.rows("id", "amount");
    for (int end :
        List.of(whole.length() - 2, whole.indexOf("\n90,") + 1, whole.indexOf("\n5,") + 5)) {
      lake.load("a.csv", whole.substring(0, end), 3);
      assertThat(lake.statuses()).containsExactly("a.csv:held");
      lake.expect(2, "reload", "db.t", "--all");
    }
    lake.load("a.csv", whole);
    assertThat(lake.rows("id", "amount")).isEqualTo(rows);
  }

  @Test
  void aLostKeyIsHeldAndOtherKeysAreNot() {
    lake.configure("key: id");
    lake.load("delta.csv", csv("id,v", "#,a", 0, 10));
    lake.load("delta.csv", csv("id,v", "#,b", 8, 18));
    lake.load("delta.csv", csv("id,v", "#,c", 8, 18));
    lake.load("delta.csv", csv("id,v", "#,c", 9, 19), 3);
    assertThat(lake.reason("delta.csv")).contains("1 of its 10 keys", "retract", "replace");
    assertThat(lake.rows("id")).hasSize(18);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", sequence-by: at", ", deletes: soft", ", format-version: 3"})
  void retractTakesBackTheLostKeysOfAMovedFile(String more) {
    lake.configure("on-change: retract", "key: [shop, id]" + more);
    lake.load("first.csv", "id,at,shop\n0,1,x\n");
    lake.load("a.csv", "id,at,shop\n1,1,x\n200,1,x\n3,1,x\n");
    lake.move("a.csv", "b.csv");
    lake.run();
    assertThat(Lake.counts(lake.load("b.csv", "id,at,shop\n1,1,x\n2,1,x\n3,1,x\n"), "rows"))
        .isEqualTo("read=3 inserted=1 unchanged=2 removed=1");
    if (more.contains("soft")) {
      assertThat(lake.rows("id", "_is_deleted")).contains("200,true", "2,false");
    } else {
      assertThat(lake.rows("id")).containsExactly("0", "1", "2", "3");
    }
  }

  @Test
  void retractDoesNotTakeAnotherFilesRow() {
    lake.configure("on-change: retract", "key: id");
    lake.load("1.csv", "id,v\n100,first\n");
    lake.load("2.csv", "id,v\n1,a\n100,a\n");
    lake.load("2.csv", "id,v\n1,a\n10,a\n", 3);
    assertThat(lake.reason("2.csv")).contains("earlier file", "--all");
    lake.expect(0, "reload", "db.t", "--all");
    assertThat(lake.rows("id", "v")).containsExactly("1,a", "10,a", "100,first");
  }

  @Test
  void retractKeepsAKeyThatALaterFileHasConfirmed() {
    lake.configure("on-change: retract", "key: id");
    lake.load("1.csv", "id,v\n1,a\n2,a\n");
    lake.load("2.csv", "id,v\n2,a\n");
    lake.load("1.csv", "id,v\n1,b\n", 3);
    lake.expect(0, "reload", "db.t", "1.csv");
    assertThat(lake.rows("id", "v")).containsExactly("1,b", "2,a");
  }

  @Test
  void aCumulativeExportUnderOneNameMeetsTheWatermarkAsItStands() {
    lake.configure("on-change: append", "watermark: {column: n, late: skip}");
    lake.load("export.csv", "n\n2\n1\n");
    lake.load("export.csv", "n\n3\n2\n1\n");
    assertThat(lake.rows("n")).containsExactly("1", "2", "3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "on-change: replace"})
  void aCorrectionThatBreaksOffIsHeldToo(String source) {
    lake.configure(source, "");
    String whole = csv(HEADER, "#,2024-03-01,#00", 1, 201);
    lake.load("a.csv", whole);
    String corrected = whole.replace(",200\n", ",222\n");
    for (int end :
        List.of(
            whole.indexOf("\n150,") + 18,
            whole.indexOf("\n150,") + 1,
            whole.indexOf("\n9,") + 15)) {
      lake.load("a.csv", corrected.substring(0, end), 3);
      assertThat(lake.reason("a.csv")).contains("cut off");
      lake.expect(2, "reload", "db.t", "--all");
    }
    lake.load("a.csv", corrected.replaceAll("(?m)^1[0-4].,.*\n", ""));
    assertThat(lake.rows("id")).hasSize(150);
  }

  @Test
  void aSmallMirrorIsNotEmptiedByItsOwnStart() {
    lake.configure("mode: mirror, key: id");
    lake.load("a.csv", MARCH);
    lake.load("a.csv", csv(HEADER, "#,2024-03-01,#.5", 0, 5), 3);
    assertThat(lake.rows("id")).hasSize(50);
  }

  @ParameterizedTest
  @CsvSource({"20240301, 20240302", "Monday, Tuesday"})
  void theNextDaysStockIsNoCorrection(String day, String next) {
    lake.load("stock.csv", csv("sku,day,qty", "s#," + day + ",#", 0, 50));
    lake.load(
        "stock.csv",
        IntStream.range(0, 50)
            .mapToObj(n -> "s" + n + "," + next + "," + (49 - n) + "\n")
            .collect(Collectors.joining("", "sku,day,qty\n", "")),
        3);
    assertThat(lake.rows("day")).containsOnly(day);
  }

  @Test
  void aSmallFileThatIsEmptiedOrRotatedKeepsItsRows() {
    lake.load("a.csv", "id\n1\n");
    lake.load("app.csv.1", "id\n2\n");
    lake.load("app.csv.1", "id\n3\n");
    lake.load("a.csv", "id\n", 3);
    assertThat(lake.rows("id")).containsExactly("1", "2", "3");
  }
}
