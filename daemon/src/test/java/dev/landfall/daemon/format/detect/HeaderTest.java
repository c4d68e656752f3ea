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
  void rowsAboveTheHeaderGetANotice() {
    assertThat(read.csv("Fees\nid,v\n1,2\n").notices())
        .contains("1 row above the header on line 2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1,2/3,4",
        "1,2024-03-25,4.5/2,2024-03-26,5.5",
        "nut,1,2,3/bolt,4,6,5",
        "7/8/9",
        "1,a,tbd,2.5/2,b,3,3.5/3,c,4,4",
        "al,al@x.org/bo,bo@y.org",
        "A-1001,nut/A-1002,bolt",
        "north,nut/north,bolt/north,cog",
        "1,a,2/x,y,z/3,b,4",
        "Stock,,/1,nut,2/2,bolt,3",
        "nut,25 Mar 2024/bolt,26 Mar 2024",
        "1,nut,2",
        "A-1,nut/A-2,bolt/A-3,cog",
        "Ann,NA,Oslo/Bob,3,Rome/Cy,4,Bern"
      })
  void aFirstRowLikeTheRowsBelowIsNoHeader(String rows) {
    assertFails(() -> read.csv(rows.replace('/', '\n')), "header", "format.names");
    read.header = true;
    assertThat(read.csv(rows.replace('/', '\n')).names()).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "item,2024-01,2024-02/nut,1,2",
        "land,2020,2025/DE,1,2",
        "id,10,25,50/1,3,4,5",
        "col1,col2/val1,val2",
        "from,to/to,from",
        "item,25%,50%/nut,1,2",
        "year,NA,EU/2024,1,2",
        "name,NA/Ann,1/Bob,2",
        "id,sha256/1,abc123"
      })
  void namesMayHaveDigits(String rows) {
    assertThat(String.join(",", read.csv(rows.replace('/', '\n')).names()))
        .isEqualTo(rows.split("/", -1)[0]);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '=',
      textBlock =
          """
      Item,Q1,,Q2,/,Units,Sales,Units,Sales/nut,1,2,3,4 = Item,Q1 Units,Q1 Sales,Q2 Units,Q2 Sales
      Stock/,A,A,B,B/Item,in,out,in,out/nut,1,2,3,4 = Item,A in,A out,B in,B out
      ,Net,,Tax,/Item,2023,2024,2023,2024/nut,1,2,3,4 = Item,Net 2023,Net 2024,Tax 2023,Tax 2024
      ,2023,,2024,/Item,in,out,in,out/nut,1,2,3,4 = Item,2023 in,2023 out,2024 in,2024 out
      By,Kim,/id,tag,tag/1,2,3 = id,tag,tag
      """)
  void aHeaderOfTwoRowsIsJoined(String text, String names) {
    var result = read.csv(text.replace('/', '\n'));
    assertThat(String.join(",", result.names())).isEqualTo(names);
    assertThat(result.rows()).hasSize(1);
  }

  @Test
  void aDataFramesNumberedColumnsAreNames() {
    assertThat(read.csv(",0,1\n0,1.5,2\n1,2.5,3\n").rows()).hasSize(2);
  }

  @Test
  void aRowOfEmptyQuotesIsBlank() {
    assertThat(read.csv("\"a\",\"b\"\n\"1\",\"x\"\n\"\",\"\"\n").rows()).containsExactly("1|x");
  }

  @Test
  void rowsThatEndInRecordSeparatorsAreNotOneHeader() {
    assertFails(() -> read.csv("id\037item\0361\037nut\036"), "record separator");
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
}
