package dev.landfall.daemon.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.Lake;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** The daemon as a process of its own, so that it can be sent signals. */
final class RunningDaemon implements AutoCloseable {
  final Process process;
  private final Path log;

  RunningDaemon(Lake lake, Map<String, String> environment) throws IOException {
    log = lake.root.resolve("daemon.log");
    ProcessBuilder builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx512m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            "dev.landfall.daemon.cli.Main",
            "run",
            "--json");
    if (ignoresHangUp()) {
      builder.command().addAll(0, List.of("env", "--default-signal=HUP"));
    }
    builder.environment().putAll(environment);
    process =
        builder
            .directory(lake.root.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
  }

  /** As under nohup. A child inherits that, and a JVM leaves an ignored signal ignored. */
  private static boolean ignoresHangUp() throws IOException {
    Path status = Path.of("/proc/self/status");
    return Files.exists(status)
        && Files.readAllLines(status).stream()
            .anyMatch(line -> line.matches("SigIgn:.*[13579bdf]"));
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, java.net.InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  /** The body, or nothing while the server is not up. */
  static String get(int port, String path) throws InterruptedException {
    try {
      return HttpClient.newHttpClient()
          .send(
              HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path)).build(),
              HttpResponse.BodyHandlers.ofString())
          .body();
    } catch (IOException e) {
      return "";
    }
  }

  String log() throws IOException {
    return Files.readString(log);
  }

  void hangUp() throws Exception {
    assertThat(new ProcessBuilder("sh", "-c", "kill -HUP " + process.pid()).start().waitFor())
        .isZero();
  }

  void await(Callable<Boolean> condition) throws Exception {
    for (int tries = 0; !condition.call(); tries++) {
      assertThat(tries < 1200 && process.isAlive())
          .as("still waiting; the log has\n%s", log())
          .isTrue();
      Thread.sleep(100);
    }
  }

  void awaitLog(String text) throws Exception {
    await(() -> log().contains(text));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
