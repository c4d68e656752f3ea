package dev.landfall.daemon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.landfall.daemon.LakeTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SetupTest extends LakeTest {
  @Test
  void initSuggestsSettingsThatWorkOnceUncommented() throws IOException {
    Path config = lake.root.resolve("landfall.yaml");
    Files.delete(config);
    lake.land(
        "a.jsonl",
        """
        {"customer_id": 1, "Order ID": 1, "day": "2024-01-01", "updated_at": "2024-01-02T00:00:00Z", "box": {"w": [1]}}
        {"customer_id": 1, "Order ID": 2, "day": "2024-01-01", "updated_at": "2024-01-02T00:00:00Z"}
        """);
    lake.expect(0, "init", lake.landing.toString(), "--table", "db.t");
    String text = Files.readString(config);
    assertThat(text)
        .contains(
            "source: landing\n",
            "# key: order_id",
            "# sequence-by: updated_at",
            "# partition-by: month(day)",
            "#   day: date");
    Files.writeString(config, text.replaceAll("(?m)^    # ( *[a-z_-]+:)", "    $1"));
    lake.expect(0, "check");
    assertThat(lake.root.resolve("warehouse")).doesNotExist();
    lake.run();
    assertThat(lake.rows("order_id")).containsExactly("1", "2");
    assertThat(lake.expect(2, "init", lake.landing.toString()).err())
        .contains("overwrites nothing");
  }

  @Test
  void initTakesTheIdOfAChangeFileForItsKeyThoughItRepeats() throws IOException {
    lake.land("a.csv", "op,change_id,id,v\nI,1,7,a\nU,2,7,b\n");
    Files.writeString(
        lake.root.resolve("landfall.yaml"),
        init().replaceAll("(?m)^    # ( *[a-z_-]+:)", "    $1"));
    lake.run();
    assertThat(lake.rows("id", "v")).containsExactly("7,b");
  }

  @Test
  void initSuggestsNoKeyThatAFileLacks() throws IOException {
    lake.land("a.csv", "v\na\nb\n");
    lake.land("b.csv", "v,id\nc,1\nd,2\n");
    assertThat(init()).contains("# key: []");
  }

  @ParameterizedTest
  @ValueSource(strings = {"%s", "{\"schema\": null, \"payload\": %s}"})
  void initKnowsDebezium(String wrapper) throws IOException {
    lake.land(
        "a.jsonl", wrapper.formatted("{\"before\": null, \"after\": {\"id\": 1}, \"op\": \"c\"}"));
    assertThat(init()).contains("# cdc: debezium").doesNotContain("op-column", "columns:");
  }

  @Test
  void initSpeaksOnlyOfFilesThatTheUserKnows() {
    String other = lake.root.resolve("other.yaml").toString();
    String landing = lake.landing.toString();
    assertThat(lake.expect(2, "init", landing, "-c", other, "--table", "t").err())
        .contains("needs a namespace")
        .doesNotContain(".yaml");
    assertThat(lake.expect(2, "init", landing, "-c", lake.root + "/no/x.yaml").err())
        .contains("There is no folder");
    assertThat(lake.expect(0, "init", landing + "/.", "-c", other).out())
        .contains("main.landing with: landfall --once -c " + other);
  }

  private String init() throws IOException {
    Path config = lake.root.resolve("landfall.yaml");
    Files.delete(config);
    lake.expect(0, "init", lake.landing.toString(), "--table", "db.t");
    return Files.readString(config);
  }

  @Test
  void checkFindsFoldersThatCannotBeMade() throws IOException {
    Files.createFile(lake.root.resolve("file"));
    lake.writeConfig(
        "state-dir: file/state\ntables: {db.t: {source: {path: landing, after-load: {move-to: file/done}}}}");
    assertThat(lake.expect(1, "check").out())
        .contains("state-dir needs " + lake.root.resolve("file"), "move-to needs");
    lake.writeConfig("catalog: {warehouse: file/lake}\ntables: {db.t: {source: landing}}");
    assertThat(lake.expect(1, "check").out()).contains("catalog.warehouse needs");
  }

  @Test
  void checkNamesEverythingThatIsWrong() {
    lake.writeConfig("tables: {db.t: {source: landing}, db.gone: {source: nowhere}}");
    JsonNode checks = lake.expect(1, "check", "--json").json();
    assertThat(
            checks
                .valueStream()
                .filter(check -> !check.get("ok").asBoolean())
                .map(check -> check.get("detail").asText()))
        .singleElement()
        .asString()
        .contains("nowhere");
    lake.configure("transform: selct 1");
    assertThat(lake.expect(2, "check").out()).contains("transform");
  }

  @Test
  void statusGivesRowsBacklogLagAndTroubles() {
    lake.configure("watermark: {column: day, late: load}");
    assertThat(lake.expect(0, "status").out()).contains("never");
    lake.land("a.csv", "id,day\n1,2024-01-01\n2,2024-01-02\n");
    lake.load("bad.csv", "id\n\"", 3);
    lake.land("new.csv", "id\n3\n");
    JsonNode status = lake.expect(0, "status", "--json").json().get(0);
    assertThat(
            Stream.of(
                    "/rows",
                    "/files/loaded",
                    "/files/failed",
                    "/backlog/files",
                    "/watermark",
                    "/attention/0/path",
                    "/snapshot_id")
                .map(field -> status.at(field).asText()))
        .containsExactly(
            "2", "1", "1", "1", "2024-01-02", "bad.csv", Long.toString(lake.snapshot()));
    assertThat(status.get("watermark_lag_seconds").asLong()).isGreaterThan(86_400);
  }

  @Test
  void theManualAndTheCompletionCoverEveryCommand() {
    String manual = lake.expect(0, "generate", "manual").out();
    String completion = lake.expect(0, "generate", "completion").out();
    assertThat(completion).contains("manual").doesNotContain("MANUAL");
    for (Commands.Entry command : Commands.ALL) {
      assertThat(manual).contains(".SS " + command.name() + "\n");
      assertThat(completion).contains("_picocli_landfall_" + command.name());
    }
  }
}
