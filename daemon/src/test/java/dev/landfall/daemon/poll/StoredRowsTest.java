package dev.landfall.daemon.poll;

import static dev.landfall.daemon.Lake.csv;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.LakeTest;
import dev.landfall.daemon.faults.OtherEngine;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Stored rows go only when someone has asked for that. */
class StoredRowsTest extends LakeTest {
  private static final String BY_DAY = "mode: replace-partitions, partition-by: day";

  @Test
  void newSettingsJudgeAHeldRemovalAgainAndApproveNone() {
    lake.configure("on-remove: delete-rows", "guards: {max-deleted: 10%}");
    lake.land("a.csv", "n\n1\n");
    lake.load("b.csv", "n\n2\n");
    lake.remove("a.csv");
    lake.run(3);
    lake.configure("on-remove: delete-rows", "guards: {max-deleted: 20%}");
    lake.run(3);
    lake.configure("on-remove: delete-rows", "");
    lake.run();
    lake.remove("b.csv");
    lake.run(3);
    lake.configure("on-remove: delete-rows", "max-rejects: 5");
    lake.run(3);
    assertThat(lake.rows("n")).containsExactly("2");
  }

  @ParameterizedTest
  @ValueSource(strings = {BY_DAY, "key: day", "mode: mirror, key: day, history: true"})
  void aFullRefreshNeedsWhatAnOverwrittenFileBrought(String table) {
    lake.configure(table);
    lake.load("today.csv", "day,n\n2024-03-01,1\n");
    lake.land("today.csv", "day,n\n2024-03-02,2\n");
    assertThat(lake.expect(2, "reload", "db.t", "--all").err()).contains("today.csv");
    lake.run();
    assertThat(lake.expect(2, "reload", "db.t", "--all").err())
        .contains("earlier versions of today.csv");
    assertThat(lake.rows("n")).containsExactly("1", "2");
    lake.expect(0, "reload", "db.t", "--all", "--drop-missing");
    assertThat(lake.rows("n")).containsExactly("2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", BY_DAY, "key: id", "mode: mirror, key: id"})
  void aFullRefreshTakesCorrections(String table) {
    lake.configure(table);
    String first = csv("id,day,v", "#,2024-03-01,v#", 0, 30);
    lake.load("a.csv", first);
    lake.load("a.csv", first.replace("v17", "second"));
    lake.expect(0, "reload", "db.t", "--all");
    lake.land("a.csv", first.replace("v17", "third"));
    lake.expect(0, "reload", "db.t", "--all");
    assertThat(lake.rows("v")).hasSize(30).contains("third");
  }

  @Test
  void aFullRefreshRefusesAnEmptiedFileAndAnotherEnginesRows() {
    lake.load("a.csv", "id\n1\n");
    lake.land("a.csv", "");
    assertThat(lake.expect(2, "reload", "db.t", "--all").err()).contains("a.csv");
    lake.load("a.csv", "id\n1\n");
    Table table = lake.table();
    GenericRecord row = GenericRecord.create(table.schema());
    row.setField("id", 2L);
    table.newAppend().appendFile(OtherEngine.write(table, List.of(row)).get(0)).commit();
    assertThat(lake.expect(2, "reload", "db.t", "--all").err()).contains("another engine");
  }

  @Test
  void aFullRefreshRemembersAFullExtract() {
    lake.configure("key: id");
    lake.load("1.csv", "id\n1\n2\n");
    lake.land("full.csv", "id\n2\n");
    lake.expect(0, "reload", "db.t", "full.csv", "--as-full");
    lake.load("3.csv", "id\n3\n");
    lake.expect(0, "reload", "db.t", "--all");
    lake.expect(0, "reload", "db.t", "--all");
    assertThat(lake.rows("id")).containsExactly("2", "3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"key: id", "mode: mirror, key: id"})
  void aColumnThatAFileLacksKeepsItsValues(String table) {
    lake.configure(table);
    lake.load("1.csv", "id,town,email\n1,Oslo,a\n");
    lake.load("2.csv", "id,town\n1,Lund\n2,Bern\n");
    assertThat(lake.rows("id", "town", "email")).containsExactly("1,Lund,a", "2,Bern,null");
  }

  @Test
  void whereItCannotKeepThemTheFileIsHeld() {
    lake.configure(BY_DAY);
    lake.load("1.csv", "day,town,email\n1,Oslo,a\n");
    lake.load("2.csv", "day,town\n1,Lund\n", 3);
    assertThat(lake.reason("2.csv")).contains("lacks email");
  }

  @Test
  void recordsThatAllLackAFieldWhichAllHadAreHeld() {
    lake.configure("key: id");
    lake.land("1.jsonl", "{\"id\":1,\"email\":\"a\",\"note\":\"x\"}\n{\"id\":2,\"email\":\"b\"}\n");
    lake.land("2.jsonl", "{\"id\":1,\"email\":\"c\"}\n");
    lake.load("3.jsonl", "{\"id\":1,\"note\":\"y\"}\n", 3);
    assertThat(lake.reason("3.jsonl")).contains("lacks email", "partial-updates");
    assertThat(lake.rows("id", "email", "note")).containsExactly("1,c,null", "2,b,null");
  }

  @Test
  void aShortDeliveryDoesNotReplaceItsPartition() {
    lake.configure(BY_DAY);
    lake.load("1.csv", csv("day,id", "1,#", 0, 200));
    lake.load("2.csv", csv("day,id", "1,#", 0, 150), 3);
    lake.load("3.csv", csv("day,id", "1,#", 0, 195).strip(), 3);
    lake.load("4.csv", csv("day,id", "1,#", 10, 200), 3);
    assertThat(lake.statuses())
        .containsExactly("1.csv:loaded", "2.csv:held", "3.csv:held", "4.csv:loaded");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "csv|id,customer,amount;1,7,5|id,sku,title;1,A,chair",
        "csv|id,customer,amount;1,7,5|id,sku;1,A",
        "csv|id,name,at,a,b;1,x,2,3,4|id,name,at,sku,c;1,x,2,3,4",
        "jsonl|{\"id\":1,\"customer\":7,\"amount\":5}|{\"id\":1,\"sku\":\"A\",\"title\":\"chair\"}"
      })
  void anotherFeedsFileDoesNotJoin(String ending, String order, String product) {
    lake.land("orders." + ending, order.replace(';', '\n'));
    lake.load("products." + ending, product.replace(';', '\n'), 3);
    assertThat(lake.reason("products." + ending)).contains("another feed", "source.include");
    assertThat(lake.table().schema().findField("sku")).isNull();
  }

  @Test
  void oneCauseIsLoggedOnce() {
    IntStream.range(0, 5)
        .forEach(n -> lake.land(n + ".csv", "id\n" + "1\n".repeat(n) + "\"open\n"));
    assertThat(lake.expect(3, "--once").err())
        .containsOnlyOnce("is failed:")
        .contains("5 such files");
  }

  @Test
  void aWrongEncodingIsOneCauseWhateverTheBytes() {
    lake.land("a.csv", "id,town\n1,Orléans\n".getBytes(ISO_8859_1));
    lake.land("b.csv", "id,town\n1,Lund\n2,Umeå\n".getBytes(ISO_8859_1));
    lake.land("c.csv", "id,town\n1,Nîmes\n".getBytes(ISO_8859_1));
    assertThat(lake.expect(3, "--once").err())
        .containsOnlyOnce("is failed:")
        .contains("3 such files");
  }

  @ParameterizedTest
  @ValueSource(strings = {"mode: append", "key: id"})
  void wordsForNothingAreKeptUntilValuesGiveTheColumnItsType(String table) {
    lake.configure(table);
    lake.load("a.csv", "id,qty,land\n1,NA,NA\n");
    lake.load("b.csv", "id,qty,land\n2,-,None\n");
    assertThat(lake.rows("id", "qty", "land")).containsExactly("1,NA,NA", "2,-,None");
    lake.load("c.csv", "id,qty,land\n3,7,DE\n");
    assertThat(lake.table().schema().findType("qty")).hasToString("long");
    assertThat(lake.rows("id", "qty", "land"))
        .containsExactly("1,null,NA", "2,null,None", "3,7,DE");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "key: land",
        "partition-by: land",
        "checks: {known: land is not null}",
        "transform: 'select * from rows'"
      })
  void aWordForNothingIsTextWhereASettingUsesTheColumn(String table) {
    lake.configure(table);
    lake.load("a.csv", "id,land\n1,NA\n");
    lake.load("b.csv", "id,land\n2,7\n");
    assertThat(lake.rows("id", "land")).containsExactly("1,NA", "2,7");
  }

  @ParameterizedTest
  @ValueSource(strings = {"key: id", "mode: mirror, key: id"})
  void aFullRefreshKeepsValuesThatOnlyAnOverwrittenVersionHad(String table) {
    lake.configure(table);
    lake.load("a.csv", "id,town,email\n1,Oslo,a\n");
    lake.land("a.csv", "id,town\n1,Lund\n");
    lake.expect(2, "reload", "db.t", "--all");
    lake.run();
    lake.expect(2, "reload", "db.t", "--all");
    assertThat(lake.rows("town", "email")).containsExactly("Lund,a");
  }
}
