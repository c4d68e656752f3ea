package dev.landfall.daemon.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.LakeTest;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest extends LakeTest {
  @ParameterizedTest
  @ValueSource(strings = {"6M", "12M", "6 M", "1.5M", "6M15D", "1w2M", "6mo"})
  void whatMayMeanMonthsIsRefused(String text) {
    lake.configure("maintenance: {keep-snapshots: " + text + "}");
    assertThat(lake.expect(2, "check").err()).contains("keep-snapshots", text);
  }

  @ParameterizedTest
  @CsvSource({
    "6m, PT6M",
    "1H30M, PT90M",
    "1h 30M, PT90M",
    "5M30S, PT330S",
    "500MS, PT0.5S",
    "7D, P7D"
  })
  void capitalsThatCanMeanOnlyOneThingAreRead(String text, Duration meant) {
    lake.configure("maintenance: {keep-snapshots: " + text + "}");
    Config config = ConfigFile.load(lake.root.resolve("landfall.yaml"), Map.of());
    assertThat(config.tables().get(0).maintenance().keepSnapshots()).isEqualTo(meant);
  }

  @Test
  void optionsRefuseItToo() {
    assertThat(
            lake.expect(
                    2,
                    "reload",
                    "db.t",
                    "--from",
                    "2024-01-01",
                    "--to",
                    "2025-01-01",
                    "--every",
                    "1M")
                .err())
        .contains("1M");
  }
}
