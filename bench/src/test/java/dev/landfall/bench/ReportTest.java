package dev.landfall.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

final class ReportTest {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final Report report = new Report(new PrintStream(out, true, UTF_8));
  private final Result landfall = Result.of("Landfall", new Cost(2, 300 << 20));

  @Test
  void judgesEachGoalByTheRatioAndStaysSoundWhenOneIsMissed() {
    report.beside(
        "Merge",
        landfall,
        Result.of("Spark", new Cost(16, 0)),
        Goal.faster(7),
        Goal.faster(15),
        "");
    report.beside(
        "Poll", landfall, Result.of("find", new Cost(1, 0)), Goal.atMost(3), Goal.atMost(1.5), "");

    assertThat(out.toString(UTF_8).lines().skip(2))
        .containsExactly(
            "| Merge | 2.00 s, 300 MB | Spark: 16.00 s | 8.00× faster | 7× faster: holds | 15× faster: **missed** | yes |  |",
            "| Poll | 2.00 s, 300 MB | find: 1.00 s | 2.00× the time | ≤ 3×: holds | ≤ 1.5×: **missed** | yes |  |");
    assertThat(report.sound()).isTrue();
  }

  @Test
  void aPeerWithOtherRowsFailsTheRun() throws IOException {
    JsonNode found =
        new ObjectMapper().readTree("{\"digest\": \"9 rows\", \"files\": 1, \"bytes\": 1}");
    Result peer = Result.checked("Spark", new Cost(1, 0), found, "10 rows");

    report.beside("Merge", landfall, peer, Goal.NONE, Goal.NONE, "");

    assertThat(out.toString(UTF_8)).contains("**NO**");
    assertThat(report.sound()).isFalse();
  }
}
