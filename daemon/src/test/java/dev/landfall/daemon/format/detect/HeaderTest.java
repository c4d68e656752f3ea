package dev.landfall.daemon.format.detect;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HeaderTest extends ReadingTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '=',
      textBlock =
          """
      Fees,,/id,town,fee/1,x,2 = id,town,fee
      Exported by,Kim,/id,town,fee/1,x,2/2,y,3 = id,town,fee
      Fees/,town,fee/1,x,2 = ,town,fee
      GDP,,/land,2020,2021/DE,1,2                     = land,2020,2021
          Report/id,,name/1,x,a/2,y,b                     = id,,name
          name,,town,age/Al,x,Oslo,/Bo,y,Rome,4/Cy,y,Rom, = name,,town,age
          Account,Mine/Currency,EUR//day,sum/1,5/2,6      = day,sum
          name,v//x,none//y,none//z,1                     = name,v
          Towns/name,land/x,y                             = name,land
      a,,c/x,y,z/p,q,r = a,,c
      land,2020,2021/DE,1,2/FR,NA,NA/IT,3,4 = land,2020,2021
      land,2020,2021/DE,1,2/FR,none,none/IT,3,4 = land,2020,2021
      Fees,,/id,town,fee/1,,/2,, = id,town,fee
      a,b/x,y,/z,1, = a,b
      a,b,/1,2,/3,4,5 = a,b,
      id,v = id,v
      """)
  void theHeaderIsTheFirstRowOfNamesThatSpansTheData(String text, String names) {
    assertThat(String.join(",", read.csv(text.replace('/', '\n')).names())).isEqualTo(names);
  }

  @Test
  void rowsAboveTheHeaderAndADoubtfulHeaderGetANotice() {
    assertThat(read.csv("Fees\nid,v\n1,2\n").notices())
        .contains("1 row above the header on line 2");
    assertThat(read.csv("1,2\n3,4\n").notices()).contains("format.header");
    assertThat(read.csv("id,v\n1,2\nMade on Monday,\n").notices())
        .contains("line 3", "skip-footer");
    assertThat(read.csv("id,v\n,kg\n1,2\n").notices()).contains("line 2", "units");
  }

  @Test
  void aTablesColumnsPointToTheHeaderButOneValueDoesNot() {
    read.known = Set.of("id", "v");
    assertThat(read.csv("made,by\nid,v\nx,y\n").rows()).containsExactly("x|y");
    assertThat(read.csv("name,colour\nid,red\n").names()).containsExactly("name", "colour");
  }

  @Test
  void givenNamesReplaceAHeaderAndNeverCostARow() {
    read.names = List.of("id", "v");
    assertThat(read.csv("Key,Value\n1,a\n").rows()).containsExactly("1|a");
    assertThat(read.csv("x,a\ny,b\n").rows()).containsExactly("x|a", "y|b");
    read.header = false;
    read.positionalNames = first -> first.size() == 3 ? List.of("op", "id", "v") : read.names;
    assertThat(read.csv("U,1,c\n").names()).containsExactly("op", "id", "v");
  }

  @Test
  void aNamelessColumnAppearsWithItsFirstValueFarDown() {
    var result = read.csv("a,b,,\n" + "1,2,,\n".repeat(10_000) + "3,4,,x\n");
    assertThat(result.all().get(10_000).cells()).containsEntry("column_4", "x").hasSize(3);
  }

  @Test
  void aHeaderThatReturnsInAnotherOrderFailsTheFile() {
    assertFails(() -> read.csv("a,b,c\n1,2,3\nc,a,b\n3,1,2\n"), "line 3", "another order");
  }

  @Test
  void aLoneWordLikeItsHeaderIsReportedAndNotDropped() {
    assertThat(read.csv("word\nx\nword\n").rejectedLines()).containsExactly(3L);
    assertThat(read.csv("id\n1\nid\n2\n").all()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,fee\n1,2\n2,3\nTotal,9",
        "item;fee\nx;1.000,5\ny;2,25\nSumme:;1.002,75",
        "item,fee\nx,2\ny,3\nEast Total,5\nz,1",
        "item,land,fee\nx,DE,2\ny,FR,3\nGRAND TOTAL,,6",
        "id,town,fee\n1,x,2\n2,y,3\n,Total,5"
      })
  void aTotalsRowIsPassedOver(String text) {
    assertThat(read.csv(text).passedOverLines()).containsExactly(4L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "firm,sales\nShell,5\nBP,4\nTotal,7",
        "firm,land,sales\nShell,NL,5\nBP,UK,4\nTotal,FR,9",
        "firm,land,sales\nShell,NL,5\nTotal,,7\nBP,UK,4",
        "id,film\n1,Alien\n2,Total Recall",
        "word\nsum\ntotal"
      })
  void dataThatOnlySoundsLikeATotalIsKept(String text) {
    assertThat(read.csv(text).passedOverLines()).isEmpty();
  }

  @Test
  void sumsReachAcrossBatches() {
    assertThat(read.csv("item,n\n" + "x,2\n".repeat(10_000) + "Total,20000\n").passedOverLines())
        .containsExactly(10_002L);
  }
}
