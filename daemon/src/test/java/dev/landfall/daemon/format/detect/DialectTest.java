package dev.landfall.daemon.format.detect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.format.Cells;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DialectTest extends ReadingTest {
  @ParameterizedTest
  @ValueSource(strings = {"~", "\1", "\037", "^", "¦", "§", "||", "|~|", "~|~", "，"})
  void rarerDelimitersAreFound(String delimiter) {
    for (String title : List.of("", "Stock, by town\n")) {
      var result =
          read.csv(title + "item#qty\nnut, small#1\nbolt, big#2\n".replace("#", delimiter));
      assertThat(result.rows()).containsExactly("nut, small|1", "bolt, big|2");
      assertThat(
              read.csv(title + "\n\"a\"#\"b\"\n\"x\"#\"y\"\n\"z\"#\"w\"\n".replace("#", delimiter))
                  .rows())
          .containsExactly("x|y", "z|w");
    }
  }

  @Test
  void commasInTheTitleAndInEveryRowAreNotTheDelimiter() {
    assertThat(read.csv("Stock, by town\nplace, side|qty\nBergen, west|5\nOslo, east|4\n").names())
        .containsExactly("place, side", "qty");
    assertThat(read.csv("Stock, by town\nplace|kind\n" + "Bergen, west|a\n".repeat(50)).names())
        .containsExactly("place", "kind");
    assertThat(read.csv("name, tags\nx, a|1\ny, b|2\n").names()).containsExactly("name", "tags");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id:item\n1:nut\n2:bolt",
        "id item\n1 nut\n2 bolt",
        "name   town\nAl     New York\n",
        "\"id,\"\"item\"\"\"\n\"1,\"\"nut\"\"\"",
        "id,item;;\n1,nut;;\n"
      })
  void whatWouldLoadAsOneColumnOfSeveralIsNamed(String text) {
    assertFails(() -> read.csv(text), "format.delimiter");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "range\n1~5\n2~6",
        "order date\n2024-03-01 10:00\n2024-03-02 11:00",
        "full name\nAl Bo\nCy Do",
        "\"Last, first\"\n\"Doe, J\"\n\"Roe, K\"",
        "fee\n\"1,5\"\n\"2,5\""
      })
  void oneColumnStaysOne(String text) {
    assertThat(read.csv(text).names()).hasSize(1);
    assertThat(read.csv(text).rows()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'id','item'\n'1','a, b'\n'2','c'",
        "id,item\n1,'a, b'\n2,'c'",
        "id,item\n1,'a, b'\n2,c",
        "“id”;“item”\n1;“a, b”\n2;“c”",
        "`id`|`item`\n1|a, b\n2|c"
      })
  void otherQuotesAreFound(String text) {
    assertThat(read.csv(text).names()).containsExactly("id", "item");
    assertThat(read.csv(text).rows()).containsExactly("1|a, b", "2|c");
  }

  @Test
  void apostrophesInValuesAreNoQuotes() {
    assertThat(read.csv("id,v\n1,'s-Hertogenbosch\n2,'Tis Jones'\n3,'90\n4,'x'\n5,y").rows())
        .containsExactly("1|'s-Hertogenbosch", "2|'Tis Jones'", "3|'90", "4|'x'", "5|y");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,item,qty\n1,cap,3\n2,\"nut,4\n3,bolt,5\n5,pipe 5\",7\n",
        "id;item\n1;x\n2;\"nut\n3;pipe 5\"\n4;y",
        "a\tb\tc\nx\ty\tz\n\"p\tq\tr\ns\tt\"\tu\n",
        "id\n1\n\"2\n3\n4\"\n"
      })
  void aQuoteThatSwallowsRowsIsInDoubtUntilTheQuoteIsSet(String text) {
    assertFails(() -> read.csv(text), "line 3", "format.quote");
    read.quote = "";
    assertThat(read.csv(text).rows()).hasSize((int) text.lines().count() - 1);
    read.quote = "\"";
    assertThat(read.csv(text).all().size()).isLessThan((int) text.lines().count() - 1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,to,n\n1,x,3\n2,\"12 Main St, Apt 4\n17, Oslo\",4\n",
        "id,to\n1,x\n2,\"a\nb,c\nd,e\"\n",
        "who,to\nx,y\nz,\"Main St\nOslo, NO\"\n",
        "note\nx\n\"a\nb\"\n",
        "id,a,b,c,n\n1,x,y,z,2\n2,\"p,q,r\",\"two\n7\",\"s,t,u\",3\n"
      })
  void linesOfTextInAFieldAreNotRows(String text) {
    assertThat(read.csv(text).rows()).hasSize(2);
  }

  @Test
  void guardsAgainstSpreadsheetsAreTakenOff() {
    var row =
        read.csv("a,b,c,d,e,f,g\n=\"007\",\"=\"\"1.10\"\"\",'00501,\"\t0042\",=\"x,y\",'-5,=A1")
            .all()
            .get(0);
    assertThat(row.text()).isEqualTo("007|1.10|00501|0042|x,y|-5|=A1");
    assertThat(row.kinds().get(1)).isEqualTo(Cells.STRING);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"\032", "\r\n\032\032\032", "\0\0\0", "\n\0\0\0\n", "\032\r\n", "\n   \n\032\0"})
  void paddingAtTheEndIsNoValue(String padding) {
    assertThat(read.csv("id,n\r\n1,6" + padding).all())
        .extracting(Reading.Row::text)
        .containsExactly("1|6");
    assertThat(read.of("a.jsonl", "{\"n\":6}" + padding).all())
        .extracting(Reading.Row::text)
        .containsExactly("6");
    assertThat(read.of("a.json", "[{\"n\":6}]" + padding).rows()).containsExactly("6");
  }

  @Test
  void escapeSequencesAreDecodedOnlyWhenAskedFor() {
    String text =
        "a\tb\n\\tx\\n\\101\\x42\\303\\251\\é\t\\N\n\"q\" \\\\N\t\n\\N\t\\N\n\\377\tx\n\\.\n";
    read.escape = "\\";
    assertThat(read.csv("a,b\nC:\\temp,\\N").rows()).containsExactly("C:\\temp|\\N");
    read.escapeSequences = true;
    var result = read.csv(text);
    assertThat(result.rows()).containsExactly("\tx\nABéé|∅", "\"q\" \\N|", "∅|∅");
    assertThat(result.rejectedLines()).containsExactly(5L);
  }

  @Test
  void verbatimTextIsNotGuessedAt() {
    read.verbatim = true;
    read.header = false;
    read.names = List.of("a", "b");
    assertThat(read.csv(" x;1 ,'007\n'y';2,=\"1\"\n").rows())
        .containsExactly(" x;1 |'007", "'y';2|=\"1\"");
  }
}
