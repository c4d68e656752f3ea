package dev.landfall.daemon.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DmsTest extends FeedFixture {
  private static final String LOAD = "LOAD00000001.csv";
  private static final String CHANGES = "20240301-120000000.csv";

  private void configure(String dms, String names, String more) {
    lake.configure(
        "key: id, cdc: {dms: {" + dms + "}}, format: {names: [" + names + "]" + more + "}");
  }

  @Test
  void fullLoadsGoFirstAndChangesByTheirNames() {
    configure("", "id, v", "");
    lake.land("01/02/2024/20240201-001000000.csv", "U,1,february\n");
    lake.land("31/01/2024/20240131-235000000.csv", "U,1,january\nD,3,c\n");
    lake.land("SEGMENT1_LOAD00000001.csv", "1,a\n2,b\n");
    lake.load("part/LOAD0000000A.csv", "3,c\n");

    assertThat(lake.rows("id", "v")).containsExactly("1,february", "2,b");
  }

  @Test
  void sequenceByHidesNoChangeBehindAFullLoadOrAnEarlierLife() {
    lake.configure("key: id, cdc: dms, sequence-by: at");
    lake.load(LOAD, "at,id,v\n9,1,a\n9,2,b\n9,3,c\n");
    lake.load(CHANGES, "Op,at,id,v\nU,5,1,new\nU,4,1,stale\nD,5,2,b\nD,9,3,c\nI,1,3,again\n");

    assertThat(lake.rows("id", "v")).containsExactly("1,new", "3,again");
  }

  @Test
  void aFullLoadOfOnlyInsertsLeadsWithOp() {
    configure("", "id, v, note", "");
    lake.load(LOAD, "I,1,a\nI,2,b\n", 3);
    assertThat(lake.reason(LOAD)).contains("taken for Op", "short-rows");

    configure("", "id, v, note", ", short-rows: pad");
    lake.run();
    assertThat(lake.rows("id", "v", "note")).containsExactly("1,a,null", "2,b,null");
  }

  @Test
  void aFirstLineThatMayBeAHeaderIsNotGuessedAt() {
    configure("", "id, v", "");
    lake.load(LOAD, "number,value\n1,5\n2,6\n", 3);
    assertThat(lake.reason(LOAD)).contains("format.header");

    configure("", "id, v", ", header: true");
    lake.run();
    lake.load(CHANGES, "Op,number,value\nD,1,5\n");
    assertThat(lake.rows("id", "v")).containsExactly("2,6");
  }

  private void loadAndTruncate() {
    lake.land(LOAD, "id,v\n1,a\n2,b\n");
    lake.load(CHANGES, "Op,id,v\nU,1,c\n");
    lake.remove(LOAD);
    lake.run();
    lake.remove(CHANGES);
    lake.land("20240301-130000000.csv", "Op,id,v\nI,3,d\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", sequence-by: id"})
  void whenEveryFileHasGoneTheTruncateIsHeld(String settings) {
    lake.configure("key: id, cdc: dms" + settings);
    loadAndTruncate();
    lake.run(3);
    lake.run(3);
    assertThat(lake.reason(CHANGES))
        .contains("truncate", "HandleSourceTableTruncated", "on-remove");
    assertThat(lake.rows("id")).containsExactly("1", "2");

    lake.expect(0, "approve", "db.t");
    lake.run();
    assertThat(lake.rows("id", "v")).containsExactly("3,d");
    lake.expect(0, "verify");
  }

  @ParameterizedTest
  @CsvSource({"keep,false,3", "keep,true,3", "delete-rows,false,1", "delete-rows,true,1"})
  void aWrittenOnRemoveDecides(String onRemove, boolean afterTheHold, int rows) {
    lake.configure(afterTheHold ? "" : "on-remove: " + onRemove, "key: id, cdc: dms");
    loadAndTruncate();
    lake.run(afterTheHold ? 3 : 0);
    lake.configure("on-remove: " + onRemove, "key: id, cdc: dms");
    lake.run();

    assertThat(lake.rows("id")).hasSize(rows).contains("3");
  }

  @Test
  void filesThatComeBackEndTheHold() {
    lake.configure("key: id, cdc: dms");
    lake.load(LOAD, "id,v\n1,a\n");
    lake.remove(LOAD);
    lake.run(3);
    lake.load(LOAD, "id,v\n1,a\n");

    assertThat(lake.statuses()).containsExactly(LOAD + ":loaded");
  }

  @Test
  void afterATruncateAHistoryGoesOnWithANewFullLoad() {
    lake.configure("on-remove: delete-rows", "key: id, cdc: dms, history: true");
    lake.load(CHANGES, "Op,id,v\nI,1,a\nI,2,a\n");
    lake.remove(CHANGES);
    lake.load(LOAD, "id,v\n1,b\n");

    assertThat(lake.rows("id", "v", "_is_current"))
        .containsExactly("1,a,false", "1,b,true", "2,a,false");
    lake.expect(0, "verify");
  }

  @Test
  void opInLoadSaysOtherwise() {
    configure("op-in-load: false", "grade, id", "");
    lake.load(LOAD, "I,1\nI,2\n");

    assertThat(lake.rows("grade", "id")).containsExactly("I,1", "I,2");
  }

  @Test
  void valuesAreTakenAsWritten() {
    configure("", "id, list, amount, day, n", "");
    lake.land(
        LOAD,
        "A,p;q;r;s;t;u;v,\"1,5\",25/03/2024,5\nA ,t;u;v;w;x;y;z,\"2,5\",26/03/2024,7\nTotal, y,N/A,,12\n");
    lake.run();
    lake.load(CHANGES, "I,B,NULL,N/A,-,1\n");

    assertThat(lake.rows("id", "list", "amount", "day", "n"))
        .containsExactly(
            "A ,t;u;v;w;x;y;z,2,5,26/03/2024,7",
            "A,p;q;r;s;t;u;v,1,5,25/03/2024,5",
            "B,NULL,N/A,-,1",
            "Total, y,N/A,null,12");
  }

  @Test
  void aTaskMayHaveItsOwnDelimiterAndTheTableAColumnCalledOp() {
    lake.configure("key: id, cdc: dms, format: {trim: true}");
    lake.load(LOAD, "op|id\nI| A \nD|B\n");
    lake.load(CHANGES, "Op|op|id\nU|D|A\n");

    assertThat(lake.rows("id", "op")).containsExactly("A,D", "B,D");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1,a,5\n2,b,6\n", "1,a,5,\n2,b,6,\n"})
  void theMarkerKeepsValuesAlsoWhenABeforeImageMovesTheRow(String load) {
    configure("unchanged: NOSUP, before-prefix: OLD_", "id, v, n, OLD_id", "");
    lake.load(LOAD, load);
    lake.load(CHANGES, "U,1,NOSUP,7,1\nU,3,c,NOSUP,2\nU,4,NOSUP,NOSUP,3\n");

    assertThat(lake.rows("id", "v", "n")).containsExactly("1,a,7", "4,c,6");
    assertThat(lake.table().schema().findField("old_id")).isNull();
  }

  @Test
  void theValueForAMarkerMayComeInALateFile() {
    configure("unchanged: NOSUP", "id, v, n", "");
    lake.load(LOAD, "1,a,1\n");
    lake.load("20240301-130000000.csv", "U,1,NOSUP,3\n");
    lake.load(CHANGES, "U,1,b,2\n");

    assertThat(lake.rows("v", "n")).containsExactly("b,3");
  }

  @Test
  void beforeImagesHaveADefaultPrefix() {
    lake.configure("key: ID, cdc: dms");
    lake.load(LOAD, "ID,V\n1,a\n");
    lake.load(CHANGES, "Op,ID,V,BI_ID\nU,2,b,1\n");

    assertThat(lake.rows("id", "v")).containsExactly("2,b");
  }

  @Test
  void aLateFullLoadLosesToChangesThatHavePositions() {
    lake.configure("key: id, cdc: dms, sequence-by: at");
    lake.load(CHANGES, "Op,at,id,v\nU,2,1,new\nD,2,2,b\n");
    lake.load(LOAD, "at,id,v\n5,1,a\n5,2,b\n5,3,c\n");

    assertThat(lake.rows("id", "v")).containsExactly("1,new", "3,c");
  }

  @Test
  void otherwiseALateFullLoadIsHeldUntilAReloadPutsItFirst() {
    lake.configure("key: id, cdc: dms");
    lake.load(CHANGES, "Op,id,v\nU,1,new\nD,2,b\n");
    lake.load(LOAD, "id,v\n1,a\n2,b\n3,c\n", 3);
    assertThat(lake.reason(LOAD)).contains("reload db.t --all");

    lake.expect(0, "reload", "db.t", "--all");
    assertThat(lake.rows("id", "v")).containsExactly("1,new", "3,c");
  }

  @Test
  void aFullLoadThatReplacesAnotherIsHeld() {
    lake.configure("key: id, cdc: dms");
    lake.load(LOAD, "id,v\n1,a\n");
    lake.load(LOAD, "id,v\n1,a\n");
    lake.load(LOAD, "id,v\n9,z\n", 3);
    assertThat(lake.reason(LOAD)).contains("truncate", "--as-full");

    lake.expect(0, "reload", "db.t", "*LOAD*", "--as-full");
    assertThat(lake.rows("id")).containsExactly("9");
    lake.configure("on-remove: keep", "key: id, cdc: dms");
    lake.load(LOAD, "id,v\n5,y\n");
    assertThat(lake.rows("id")).containsExactly("5", "9");
  }

  @Test
  void infinityIsATimeAndOnlyDmsOwnSpellingIsNull() {
    lake.configure("key: id, cdc: dms");
    lake.load(LOAD, "id,day,word\n1,2024-03-01,null\n2,infinity,Null\n");

    assertThat(lake.rows("day", "word")).containsExactly("2024-03-01,null", "9999-12-31,Null");
  }
}
