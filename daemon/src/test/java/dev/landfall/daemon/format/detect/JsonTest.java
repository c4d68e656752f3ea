package dev.landfall.daemon.format.detect;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.landfall.catalog.Seeds;
import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.format.RawReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(Seeds.class)
class JsonTest extends ReadingTest {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  @Test
  void valuesKeepTheirKindAndSpelling() {
    var row =
        read.of(
                "a.jsonl",
                "{\"s\":\"a\\n\\u00e9\\ud83c\\udfa8\",\"n\":-1.50e3,\"b\":true,\"z\":null,\"o\":{\"k\": [1]},\"e\":\"\"}")
            .all()
            .get(0);
    assertThat(row.text()).isEqualTo("a\né🎨|-1.50e3|true|∅|{\"k\": [1]}|");
    assertThat(row.kinds())
        .containsExactly(
            Cells.STRING, Cells.NUMBER, Cells.BOOLEAN, Cells.NULL, Cells.NESTED, Cells.STRING);
  }

  @ParameterizedTest
  @ValueSource(strings = {"lines", "array", "indented", "joined", "pointed"})
  void everyLayoutGivesTheSameRecordsAcrossManyWindows(String layout) throws IOException {
    Random random = Seeds.random(7);
    List<Map<String, String>> expected = new ArrayList<>();
    List<String> records = new ArrayList<>();
    for (int n = 0; n < 12_000; n++) {
      String text = "é\"\\\n🎨 x".repeat(random.nextInt(60));
      ObjectNode record = MAPPER.createObjectNode().put("k" + random.nextInt(5), text).put("id", n);
      expected.add(Map.of(record.fieldNames().next(), text, "id", String.valueOf(n)));
      records.add(layout.equals("indented") ? record.toPrettyString() : record.toString());
    }
    String array = "[" + String.join(",\n", records) + "]";
    read.records = layout.equals("pointed") ? "/a/rows" : null;
    var result =
        read.of(
            "a.json",
            switch (layout) {
              case "array" -> array;
              case "pointed" ->
                  "{\"other\":" + array + ",\"a\":{\"rows\":" + array + "},\"next\":[{}]}";
              default -> String.join(layout.equals("lines") ? "\r\n" : "", records);
            });
    assertThat(result.all().stream().map(Reading.Row::cells).toList())
        .as("trial 7")
        .isEqualTo(expected);
    assertThat(result.all().stream().map(Reading.Row::raw).toList()).isEqualTo(records);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"x\":1,",
        "{\"x\":[",
        "{\"x\":",
        "oops",
        "[1]",
        "null",
        "\"text\"",
        "{\"x\":1} 2",
        "{\"x\":1,\"x\":2}",
        "{\"x\":{\"y\":1,\"y\":2}}",
        "{\"x\":\"\\ud83c\"}",
        "{\"x\":[\"\\udfa8\"]}",
        "{\"\\ud83c\":1}"
      })
  void aBrokenLineCostsOnlyItselfAlsoWhenItIsTheFirst(String broken) {
    var result = read.of("a.jsonl", broken + "\n{\"id\":1}\n\n" + broken + "\n{\"id\":2}\n");
    assertThat(result.names()).containsExactly("id");
    assertThat(result.rows()).containsExactly("1", "2");
    assertThat(result.rejectedLines()).containsExactly(1L, 4L);
    assertThat(result.rejects()).extracting(Reading.Row::raw).containsOnly(broken);
  }

  @Test
  void aBrokenDocumentFailsAndItsInnerLinesAreNoRecords() {
    assertFails(() -> read.of("a.json", "[\n{\"a\":1},\n{\"a\":2}\n"), "line 4", "broken JSON");
    assertFails(() -> read.of("a.json", "{\n\"a\": [oops,\n{\"b\":1}\n]\n}\n"), "line 2");
  }

  @Test
  void anIndentedRecordFarDownAmongLinesGivesNoRowOfItsParts() {
    var result =
        read.of("a.jsonl", "{\"a\":1}\n".repeat(300) + "{\"a\":[\n  {\"b\":2}\n]}\n{\"a\":3}\n");
    assertThat(result.rejectedLines()).containsExactly(301L, 302L, 303L);
    assertThat(result.rows()).hasSize(301).endsWith("3");
  }

  @Test
  void elementsOfAnArrayKeepTheirLines() {
    var result = read.of("a.json", "[\n{\"a\":\n1},\n5,\"x\",\n{}]\n");
    assertThat(result.lines()).containsExactly(2L, 4L, 4L, 5L);
    assertThat(result.rejects()).extracting(Reading.Row::raw).containsExactly("5", "\"x\"");
    assertThat(result.facts())
        .isEqualTo(new RawReader.Facts(false, null, 5, false, false, List.of()));
    assertThat(read.of("a.json", "[ ]").all()).isEmpty();
  }

  @Test
  void nullRecordsMayBePassedOverAndACutLineIsNoted() {
    read.passOverNulls = true;
    var result = read.of("a.json", "{\"a\":1}\nnull\n{\"a\":2}\n{\"a\"");
    assertThat(result.lines()).containsExactly(1L, 3L, 4L);
    assertThat(result.facts().cutOff()).isTrue();
    assertThat(read.of("a.json", "{\"a\":1}\nnull\n").facts().appendable()).isTrue();
  }

  @Test
  void bareNanAndInfinityAreNumbers() {
    var row = read.of("a.jsonl", "{\"a\":NaN,\"b\":-Infinity,\"c\":[Infinity]}").all().get(0);
    assertThat(row.text()).isEqualTo("NaN|-Infinity|[Infinity]");
    assertThat(row.kinds()).containsExactly(Cells.NUMBER, Cells.NUMBER, Cells.NESTED);
  }

  private Reading.Result json(String text) {
    return read.of("a.json", text.replace('\'', '"'));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'data':[{'a':1},{'a':2}],'next':null}",
        "{'ok':true,'errors':[],'d':{'count':2,'rows':[{'a':1},{'a':2}]}}",
        "{'Records':[{'a':1}]}\n{'Records':[{'a':2}]}"
      })
  void anEnvelopeThatHoldsNothingElseIsOpened(String text) {
    assertThat(json(text).rows()).containsExactly("1", "2");
  }

  @Test
  void aLargeEnvelopeIsOpenedButASecondArrayFarDownFailsIt() {
    String rows = "[" + "{'a':1},".repeat(400_000) + "{'a':1}]";
    assertThat(json("{'data':" + rows + "}").all()).hasSize(400_001);
    assertFails(
        () -> json("{'data':" + rows + ",'more':{'x':[{'b':1}]}}"), "/more/x", "format.records");
  }

  @Test
  void aDocumentThatMayBeARowIsDecidedByTheTableOrItsSettings() {
    String page = "{'day':'2024-03-01','data':[{'a':1},{'a':2}]}";
    assertFails(() -> json(page), "format.records to /data", "none");
    assertThat(json("{'order_id':7,'lines':[{'a':1},{'a':2}]}").names())
        .containsExactly("order_id", "lines");
    assertThat(json(page + "\n" + page).names()).containsExactly("day", "data");
    read.known = Set.of("a");
    assertThat(json(page).rows()).containsExactly("1", "2");
    assertThat(json("{'day':'2024-03-02','data':[]}").all()).isEmpty();
    read.configured = Set.of("data");
    assertThat(json(page).names()).containsExactly("day", "data");
    read.configured = Set.of();
    read.records = "";
    assertThat(json(page).names()).containsExactly("day", "data");
  }

  @Test
  void aWrongPointerFails() {
    String page = "{\"data\":[{\"a\":1}]}\n";
    read.records = "/data";
    assertThat(read.of("a.json", page + page).rows()).containsExactly("1", "1");
    assertFails(() -> read.of("a.json", page + "{\"error\":1}"), "line 2", "no array at /data");
  }
}
