package dev.landfall.daemon.derive;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class MedallionExampleTest extends DerivedTest {
  private static final Path EXAMPLE = Path.of("../examples/medallion");

  @Test
  void aLateFileChangesOnlyTheDaysThatItTouches() throws IOException {
    lake.writeConfig(Files.readString(EXAMPLE.resolve("landfall.yaml")));
    for (String name : List.of("orders-001.csv", "orders-002.csv")) {
      lake.land(name, Files.readString(EXAMPLE.resolve("landing").resolve(name)));
    }
    lake.run();
    assertThat(spend())
        .containsExactly(
            "ann,2025-03-01,2,65.50", "ann,2025-03-03,1,8.00", "bob,2025-03-02,1,18.00");

    lake.land("orders-003.csv", Files.readString(EXAMPLE.resolve("late/orders-003.csv")));
    assertThat(lake.expect(0, "run", "--once", "--json").json().at("/tables/2/rows/read").asInt())
        .isEqualTo(2);
    assertThat(spend())
        .containsExactly(
            "ann,2025-03-01,2,65.50", "ann,2025-03-03,1,8.00", "bob,2025-03-01,1,18.00");
  }

  private List<String> spend() {
    return rows("gold.daily_spend", "customer", "day", "orders", "spend");
  }
}
