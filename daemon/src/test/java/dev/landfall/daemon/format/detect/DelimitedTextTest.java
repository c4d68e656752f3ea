package dev.landfall.daemon.format.detect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.Seeds;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.daemon.format.RawReader;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(Seeds.class)
class DelimitedTextTest extends ReadingTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,town\r\n1,Malmö\r2,Nîmes",
        "sep=|\nid|town\n1|Malmö\n2|Nîmes\n",
        "Towns,\n,\nid,town\n1,Malmö\n,\n   \n2,Nîmes\n\n",
        "id,town,\n1,Malmö,\n2,Nîmes,,,\n",
        ",id,town\n,1,Malmö\n,2,Nîmes\n",
        "id , town\n 1,\t\"Malmö\" \n2 ,Nîmes \n",
        "id;town\n1;Malmö\n\uFEFF\"ID\";\"Town\"\n2;Nîmes\n\u001a"
      })
  void textAsPeopleSaveItGivesTheCleanTable(String text) {
    var result = read.csv(text);
    assertThat(result.names()).containsExactly("id", "town");
    assertThat(result.rows()).containsExactly("1|Malmö", "2|Nîmes");
    assertThat(result.rejects()).isEmpty();
    assertThat(read.opens).isOne();
  }

  @Test
  void anySavingOfARandomTableReadsBack() {
    String[] words = {
      "Malmö", "a, b", "x;y", "p|q", "say \"hi\"", "two\nlines", "12,5", "€ 5", "t\tu"
    };
    for (int trial = 0; trial < 1000; trial++) {
      Random random = new Random(Seeds.of(trial) * 0x9e3779b97f4a7c15L);
      String delimiter = String.valueOf(",;\t|".charAt(random.nextInt(4)));
      String lineEnd = List.of("\n", "\r\n", "\r").get(random.nextInt(3));
      String charset =
          List.of("UTF-8", "UTF-16", "UTF-16LE", "UTF-16BE", "windows-1252").get(random.nextInt(5));
      List<String> names =
          IntStream.range(0, 2 + random.nextInt(5)).mapToObj(i -> "name " + i).toList();
      String title =
          "Report" + delimiter.repeat(random.nextBoolean() ? names.size() - 1 : 0) + lineEnd;
      StringBuilder text = new StringBuilder(title.repeat(random.nextInt(2)));
      text.append(String.join(delimiter, names)).append(lineEnd);
      List<String> rows = new ArrayList<>();
      for (int row = 2 + random.nextInt(20); row > 0; row--) {
        List<String> values = new ArrayList<>(List.of(String.valueOf(row)));
        text.append(row);
        while (values.size() < names.size()) {
          String word = words[random.nextInt(words.length)];
          boolean quoted = word.contains(delimiter) || word.contains("\"") || word.contains("\n");
          text.append(delimiter).append(quoted ? '"' + word.replace("\"", "\"\"") + '"' : word);
          values.add(word);
        }
        text.append(lineEnd);
        rows.add(String.join("|", values));
      }
      read.encoding = Charset.forName(charset);
      var result = read.of("a.txt", text.toString().getBytes(Charset.forName(charset)));
      assertThat(result.names()).as("trial %d:%n%s", trial, text).isEqualTo(names);
      assertThat(result.rows()).as("trial %d:%n%s", trial, text).isEqualTo(rows);
    }
  }

  @Test
  void rowsKeepTheirPhysicalLinesAndRawText() {
    var result = read.csv("a,b\n\n1,\"x\r\n\"\"y\"\"\"\n2,\n3,\"\"\n4\n5,6,7\n");
    assertThat(result.rows()).containsExactly("1|x\r\n\"y\"", "2|∅", "3|");
    assertThat(result.lines()).containsExactly(3L, 5L, 6L, 7L, 8L);
    assertThat(result.all().get(0).raw()).isEqualTo("1,\"x\r\n\"\"y\"\"\"");
    assertThat(result.rejects()).extracting(Reading.Row::text).containsExactly("4", "5|6");
    assertThat(result.facts()).isEqualTo(new RawReader.Facts(true, ",", 8, true, false, List.of()));
  }

  @Test
  void aLongFileComesInBoundedBatchesWithoutItsFooter() {
    List<String> rows =
        IntStream.range(0, 100_000).mapToObj(n -> n + "|say \"" + n + "\"\nagain").toList();
    String text =
        rows.stream()
            .map(row -> row.replace("\"", "\"\"").replace("|", ",\"") + "\"\r\n")
            .collect(Collectors.joining());
    var result = read.csv("id,note\n" + text);
    assertThat(result.rows()).isEqualTo(rows);
    assertThat(result.largestBatch()).isEqualTo(RowBatch.TARGET_ROWS);
    assertThat(result.facts().lines()).isEqualTo(200_001);
    read.skipFooter = 5000;
    assertThat(read.csv("id,note\n" + text).rows()).isEqualTo(rows.subList(0, 95_000));
  }

  @Test
  void anUnclosedQuoteFailsTheFileEvenIfALaterOneSeemsToCloseIt() {
    assertFails(() -> read.csv("a,b\n1,x\n2,\"y\n3,z\n"), "line 3", "unclosed quote");
    assertFails(() -> read.csv("a,b\n1,\"x\n2,y\n3,\"z\"\n"), "line 2", "unclosed quote");
  }

  @Test
  void aStrayQuoteCostsItsRowAndAnInchMarkNothing() {
    var result = read.csv("a,b\n1,\"x\"y\n2,5\" pipe\n");
    assertThat(result.rejectedLines()).containsExactly(2L);
    assertThat(result.rows()).containsExactly("2|5\" pipe");
  }

  @Test
  void aShortLastRowWithoutALineEndLooksCutOff() {
    assertThat(read.csv("a,b\n1,2\n3").facts().cutOff()).isTrue();
    assertThat(read.csv("a,b\n1,2\n3\n").facts().cutOff()).isFalse();
    assertThat(read.csv("a,b\n1,2").facts().cutOff()).isFalse();
    assertThat(read.csv("a,b\n1,2").facts().appendable()).isFalse();
  }

  @Test
  void aSingleColumnIsNotCutAtAStraySeparator() {
    assertThat(read.csv("note\nx; y\nz\nw\n").rows()).containsExactly("x; y", "z", "w");
  }

  @Test
  void marksMayBeConfigured() {
    read.delimiter = "::";
    read.quote = "'";
    read.escape = "\\";
    read.comment = "#";
    assertThat(read.csv("# it's\na::b\n'x\\'::y'::\\N\n#1::2\np\\::q::c:\\\\d\n").rows())
        .containsExactly("x'::y|\\N", "p::q|c:\\d");
  }

  @Test
  void quotingAndTrimmingMayBeTurnedOffAndShortRowsPadded() {
    read.quote = "";
    read.trim = false;
    read.pad = true;
    assertThat(read.csv("a,b,c\n\"x, y \n1\n").rows()).containsExactly("\"x| y |∅", "1|∅|∅");
  }

  @Test
  void skippedRowsAreNotParsedAndBlankRowsCountOnlyInsideAFooter() {
    read.skipRows = 2;
    read.skipFooter = 3;
    var result = read.csv("\"open\n\na,b\n1,2\nend\n\nof file\n\n\n");
    assertThat(result.rows()).containsExactly("1|2");
    assertThat(result.lines()).containsExactly(4L);
    assertThat(result.facts().appendable()).isFalse();
  }
}
