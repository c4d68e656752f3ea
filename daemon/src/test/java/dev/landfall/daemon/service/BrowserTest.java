package dev.landfall.daemon.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.LakeTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The status page in headless Chromium, which must be on the path. It leaves a picture in {@code
 * target}.
 */
@Tag("slow")
class BrowserTest extends LakeTest {
  @Test
  void thePageShowsPlotsAndKeepsHostileNamesAsText() throws Exception {
    int port = RunningDaemon.freePort();
    lake.writeConfig(
        "poll: 100ms\nhttp: 127.0.0.1:"
            + port
            + "\ntables: {shop.orders: {source: {path: landing, settle: 0s}, key: id, sequence-by: at, columns: {amount: 'decimal(12,2)'}}}");
    try (RunningDaemon daemon = new RunningDaemon(lake, Map.of())) {
      daemon.awaitLog("Watching");
      Random random = new Random(1);
      for (int batch = 1; batch <= 16; batch++) {
        String rows =
            random
                .ints(500 + random.nextInt(4000), 0, 50_000)
                .mapToObj(id -> id + ",2026-03-01T12:00:00Z," + id % 90 + ".50\n")
                .collect(Collectors.joining());
        land(
            "orders-" + batch + ".csv",
            "id,at,amount\n" + rows + (batch == 15 ? "7,2026-03-01T12:00:00Z,free\n" : ""));
        int commits = batch;
        daemon.await(
            () -> daemon.log().lines().filter(line -> line.startsWith("{")).count() == commits);
      }
      land("orders-17.csv", "id,at,amount\n1,\"2026-03-01");
      daemon.await(() -> RunningDaemon.get(port, "/").contains("orders-17.csv"));
      browse(
          port,
          "--window-size=1000,560",
          "--screenshot=" + Path.of("target", "status-page.png").toAbsolutePath());

      land(
          "<img src=x onerror=alert(1)>.csv",
          "id,at,amount\n<script>alert(2)</script>,,1\n7,,</td><h1>x\n");
      daemon.await(() -> RunningDaemon.get(port, "/").contains("onerror"));
      String page = browse(port, "--dump-dom");
      assertThat(page)
          .contains(
              "<td>&lt;img src=x onerror=alert(1)&gt;.csv</td>",
              "&lt;/td&gt;&lt;h1&gt;x",
              "needs attention")
          .doesNotContain("<img", "<script", "http://");
      assertThat(page.split("<rect", -1).length - 1).isGreaterThanOrEqualTo(2 * 16);
    }
  }

  private void land(String name, String content) throws IOException {
    Files.move(
        Files.writeString(lake.root.resolve("draft"), content),
        lake.landing.resolve(name.replace("/", "")));
  }

  private String browse(int port, String... options) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--hide-scrollbars",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + Files.createTempDirectory(lake.root, "profile")));
    if (System.getProperty("user.name").equals("root")) {
      command.add("--no-sandbox");
    }
    command.addAll(List.of(options));
    command.add("http://127.0.0.1:" + port + "/");
    Path out = lake.root.resolve("page.html");
    Process browser =
        new ProcessBuilder(command)
            .redirectOutput(out.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      assertThat(browser.waitFor(3, TimeUnit.MINUTES) && browser.exitValue() == 0).isTrue();
    } finally {
      browser.destroyForcibly();
    }
    return Files.readString(out);
  }
}
