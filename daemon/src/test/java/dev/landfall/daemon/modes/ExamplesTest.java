package dev.landfall.daemon.modes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.landfall.daemon.Lake;
import dev.landfall.daemon.LakeTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;

/** Each example ends with the rows that its README states. */
class ExamplesTest extends LakeTest {
  private static final Path EXAMPLES = Path.of("..", "examples");

  @Test
  void orders() throws IOException {
    assertThat(run("orders").at("/rows/stale").asInt()).isEqualTo(1);
    assertThat(rows("shop.orders", "order_id", "status"))
        .containsExactly("1001,shipped", "1003,shipped", "1004,placed", "1005,placed");
  }

  @Test
  void changeFeed() throws IOException {
    assertThat(run("change-feed").at("/rows/stale").asInt()).isEqualTo(1);
    assertThat(rows("crm.customers", "id", "plan")).containsExactly("1,team", "3,business");
  }

  @Test
  void exportsWithHistory() throws IOException {
    run("exports-with-history");
    List<String> stated =
        Files.readAllLines(EXAMPLES.resolve("exports-with-history/README.md")).stream()
            .filter(line -> line.matches("\\| [A-Z]+ .*"))
            .map(
                line ->
                    line.replace("| |", "|null|").replaceAll("^\\|| |\\|$", "").replace('|', ','))
            .toList();
    assertThat(rows("shop.prices", "sku", "price", "_valid_from", "_valid_to", "_is_current"))
        .hasSize(5)
        .containsExactlyInAnyOrderElementsOf(stated);
  }

  @Test
  void partitionBackfill() throws IOException {
    run("partition-backfill");
    assertThat(rows("web.visits", "visits")).hasSize(5);
    assertThat(rows("web.visits", "visits").stream().mapToInt(Integer::parseInt).sum())
        .isEqualTo(1398);
  }

  /** Runs a copy of the example twice, and returns the first summary. */
  private JsonNode run(String example) throws IOException {
    Path folder = EXAMPLES.resolve(example);
    lake.writeConfig(Files.readString(folder.resolve("landfall.yaml")));
    try (Stream<Path> files = Files.list(folder.resolve("landing"))) {
      for (Path file : files.toList()) {
        lake.land(file.getFileName().toString(), Files.readAllBytes(file));
      }
    }
    JsonNode summary = lake.run();
    assertThat(lake.run().at("/files/loaded").asInt()).isZero();
    return summary;
  }

  private List<String> rows(String table, String... columns) {
    return Lake.rows(IcebergGenerics.read(lake.table(table)), columns);
  }
}
