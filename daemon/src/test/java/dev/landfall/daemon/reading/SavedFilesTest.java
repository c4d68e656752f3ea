package dev.landfall.daemon.reading;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.zip.GZIPOutputStream;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;
import org.junit.jupiter.api.Test;

/** Bytes, headers and footers as people save them. */
class SavedFilesTest extends ReadingCase {
  @Test
  void marksLateAccentsAndGzipMembersGiveOneTable() throws IOException {
    lake.land("bom.csv", "\ufeffid,town\r\n1,Malmö\r\n");
    lake.land("late.csv", ("id;town\n" + ";\n".repeat(600_000) + "2;Nîmes\n").getBytes(UTF_8));
    ByteArrayOutputStream members = new ByteArrayOutputStream();
    for (String part : new String[] {"id,town\n3,A\n", "4,B\n"}) {
      try (GZIPOutputStream member = new GZIPOutputStream(members)) {
        member.write(part.getBytes(UTF_8));
      }
    }
    lake.land("members.csv.gz", members.toByteArray());
    lake.land("quoted.csv", "\"id\",\"town\"\n\"5\",\"C\"\n");
    lake.land("console.txt", "id|town\n--|----\n6|D\n");
    lake.run();

    assertThat(types()).isEqualTo("id:long town:string");
    assertThat(rows()).containsExactly("1,Malmö", "2,Nîmes", "3,A", "4,B", "5,C", "6,D");
  }

  @Test
  void quotedLineEndsSurviveEveryBufferEdge() {
    String text = "a\r\n\"\"b\n" + "c".repeat(200);
    lake.load("a.csv", "id,text\n" + ("1,\"" + text + "\"\r\n").repeat(25_000));

    assertThat(lake.rows("text")).hasSize(25_000).containsOnly(text.replace("\"\"", "\""));
  }

  @Test
  void namesThatOnlyTheirOrderTellsApartGetANoticeAndCanBeRenamed() {
    lake.configure("rename: {\"price €\": eur}");
    lake.load("a.csv", "price $,price €\n1,2\n");

    assertThat(noticesOf("b.csv", "price €,price $,tag,TAG,,tag\n20,10,x,y,z,w\n"))
        .contains("\"tag\" and \"TAG\"");
    assertThat(types())
        .isEqualTo("price:long eur:long tag:string tag_2:string column_5:string tag_3:string");
    assertThat(lake.rows("price", "eur")).containsExactly("1,2", "10,20");
  }

  @Test
  void aJsonKeyKeepsItsColumnWhereItsLookalikeIsMissing() {
    lake.load("a.jsonl", "{\"_id\":\"u\",\"id\":1}\n{\"id\":2}\n");

    assertThat(lake.rows("id", "id_2")).containsExactly("null,2", "u,1");
  }

  @Test
  void aTotalsRowIsPassedOverWithACurrencyOrWithoutALabelAlsoInAMirror() {
    lake.configure("mode: mirror, key: item");
    lake.load("a.csv", "item,unit,n\na,EUR,1\nb,EUR,2\nTotal,EUR,3\n");
    lake.load("b.csv", "item,unit,n\na,EUR,1\nb,EUR,2\nc,EUR,4\n,,7\n");
    lake.load("c.csv", "item,unit,n\nc,EUR,4\na,EUR,1\nb,EUR,2\n");

    assertThat(rows()).containsExactly("a,EUR,1", "b,EUR,2", "c,EUR,4");
    assertThat(lake.expect(0, "rejects", "db.t", "--json").json()).isEmpty();
    assertThat(lake.expect(0, "rejects", "db.t", "--passed-over", "--json").json())
        .extracting(row -> row.get("raw").asText())
        .containsExactly("Total,EUR,3", ",,7");
  }

  @Test
  void anEnvelopeIsOpenedUnlessTheTransformReadsItsArray() {
    String page = "{\"data\":[{\"id\":1},{\"id\":2}]}";
    lake.configure("transform: 'select unnest(data).id * 10 as id from rows'");
    lake.load("a.json", page);
    assertThat(rows()).containsExactly("10", "20");
    lake.configure("mode: append");
    lake.load("b.json", page.replace("2", "3"));
    assertThat(rows()).containsExactlyInAnyOrder("10", "20", "1", "3");
  }

  @Test
  void aWorkbookKeepsPaddedCodesAndMilliseconds() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (Workbook workbook = new Workbook(out, "test", "1.0")) {
      Worksheet sheet = workbook.newWorksheet("data");
      sheet.value(0, 0, "zip");
      sheet.value(0, 1, "at");
      sheet.value(1, 0, 501);
      sheet.style(1, 0).format("00000").set();
      sheet.value(1, 1, 45376.5868055555);
      sheet.style(1, 1).format("yyyy-mm-dd hh:mm").set();
    }
    lake.land("a.xlsx", out.toByteArray());
    lake.run();

    assertThat(rows()).containsExactly("00501,2024-03-25T14:05");
  }

  @Test
  void aDmsLoadLeadsWithOpOnlyIfEveryRowDoes() {
    lake.configure("cdc: dms, key: id, format: {header: false, names: [kind, id]}");
    lake.land("LOAD1.csv", "I,1,\nD,2,\n");
    lake.load("LOAD2.csv", "I,x,3\nI,y,4\n");

    assertThat(rows()).containsExactly("D,2", "I,1", "x,3", "y,4");
  }
}
