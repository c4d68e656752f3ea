package dev.landfall.daemon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.Lake;
import dev.landfall.daemon.LakeTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;

/** Types the walk-through's commands, and expects the output that it shows. */
class WalkThroughTest extends LakeTest {
  private static final Path PAGE = Path.of("..", "docs", "walk-through.md");

  /** A command, with its here-document if it has one, and then its output. */
  private static final Pattern STEP =
      Pattern.compile("(?ms)^\\$ ([^\\n]*<<END\\n.*?^END|[^\\n]*)\\n(.*?)(?=^\\$ |\\z)");

  private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|\\S+");

  private int exitCode;

  @Test
  void everyCommandPrintsWhatThePageShows() throws Exception {
    Files.delete(lake.landing);
    Files.delete(lake.root.resolve("landfall.yaml"));

    for (MatchResult step : STEP.matcher(blocks("console")).results().toList()) {
      String command = step.group(1);
      if (!command.equals("echo $?")) {
        assertThat(exitCode).as("an exit code that is not shown, before %s", command).isZero();
      }
      assertThat(steady(type(command))).as(command).isEqualTo(steady(step.group(2)));
    }
    assertThat(exitCode).isZero();

    // What the page's Python prints, with Iceberg's own reader as the other engine.
    Table orders = lake.table("shop.orders");
    assertThat(Stream.of("first-load", "main").flatMap(ref -> rows(orders, ref)).toList())
        .isEqualTo(blocks("text").lines().toList());
  }

  private String type(String command) throws IOException, InterruptedException {
    if (command.startsWith("landfall ")) {
      Lake.Result result =
          lake.call(
              WORD.matcher(command)
                  .results()
                  .skip(1)
                  .map(word -> word.group(word.group(1) == null ? 0 : 1))
                  .toArray(String[]::new));
      exitCode = result.code();
      return result.out();
    }
    Process shell =
        new ProcessBuilder("sh", "-c", "(exit " + exitCode + "); " + command)
            .directory(lake.root.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(shell.getInputStream().readAllBytes(), UTF_8);
    exitCode = shell.waitFor();
    return output;
  }

  private static Stream<String> rows(Table table, String ref) {
    var scan = IcebergGenerics.read(table).useSnapshot(table.snapshot(ref).snapshotId());
    return Lake.rows(scan, "order_id", "status").stream()
        .map(row -> ref + " " + row.replace(',', ' '));
  }

  private static String blocks(String language) throws IOException {
    List<String> blocks =
        Pattern.compile("(?ms)^```" + language + "\\n(.*?)^```")
            .matcher(Files.readString(PAGE))
            .results()
            .map(block -> block.group(1))
            .toList();
    assertThat(blocks).as("%s blocks", language).isNotEmpty();
    return String.join("", blocks);
  }

  /** Leaves out what differs from run to run. */
  private static String steady(String output) {
    return output.replaceAll("(?m)[\\d.]+ s$", "N s").replaceAll("snapshot \\d+", "snapshot ID");
  }
}
