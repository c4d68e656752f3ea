package dev.landfall.daemon.reading;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.TimeZone;
import org.junit.jupiter.api.Test;

/** Values that other loaders change in silence. */
class ValuesTest extends ReadingCase {
  @Test
  void theLastRowHasItsSayInEveryType() {
    lake.load(
        "a.csv",
        "zip;id;qty;day\n"
            + "15;1;1.234;01/02/2024\n".repeat(10_000)
            + "015;73000000000000000001;2,5;13/02/2024\n");

    assertThat(types()).isEqualTo("zip:string id:decimal(38, 0) qty:double day:date");
    assertThat(rows())
        .containsOnly("15,1,1234.0,2024-02-01", "015,73000000000000000001,2.5,2024-02-13");
  }

  @Test
  void conventionsOutliveTheProcess() {
    lake.load("a.csv", "id;n;note\n1;1.234,5 €;a\n2;NULL;b\n");
    lake.load("b.csv", "id;n;note\n3;1.234 €;NULL\n");

    assertThat(rows()).containsExactly("1,1234.5,a", "2,null,b", "3,1234.0,null");
  }

  @Test
  void aNewColumnThatJustMissesBeingNumbersSaysWhy() {
    String notices =
        noticesOf(
            "a.csv",
            "net,fee,town,n\n1,$5,Oslo,\u22121.5\n2,$6,Rome,2\nmany,€7,7,\u22120.30000000000000004\n");

    assertThat(notices)
        .contains(
            "column net stays text, since 'many'",
            "column fee stays text, since its numbers are in several currencies")
        .doesNotContain("column town");
    assertThat(lake.rows("n")).containsExactly("-0.30000000000000004", "-1.5", "2.0");
  }

  @Test
  void theMachinesZoneShiftsNoTime() {
    TimeZone original = TimeZone.getDefault();
    try {
      TimeZone.setDefault(TimeZone.getTimeZone("Europe/Berlin"));
      lake.load("a.csv", "wall,at\n2023-03-26 02:30:00,2023-03-26T02:30:00.123456789+01:00\n");
    } finally {
      TimeZone.setDefault(original);
    }

    assertThat(rows()).containsExactly("2023-03-26T02:30,2023-03-26T01:30:00.123456Z");
  }

  @Test
  void emptyArraysWaitForTheirType() {
    lake.land("a.json", "[]");
    lake.load("b.jsonl", "{\"xs\":[]}\n");
    lake.load("c.jsonl", "{\"xs\":[7]}\n");

    assertThat(types()).isEqualTo("xs:list<long>");
    assertThat(rows()).containsExactly("[7]", "[]");
  }

  @Test
  void theFirstFileMakesTheTableWhateverNewColumnsSays() {
    lake.configure("new-columns: ignore, columns: {id: int}");

    assertThat(noticesOf("a.csv", "id,x\n1,2\n")).contains("the new table also has x");
    lake.load("b.csv", "id,x,y\n3,4,5\n");
    assertThat(rows()).containsExactly("1,2", "3,4");
  }
}
