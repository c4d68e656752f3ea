package dev.landfall.daemon.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.cli.Main;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchService;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Landfall in a process of its own: from the test's class path, or by the launcher that {@code
 * -Dfaults.launcher} names.
 */
final class RealProcess implements Closeable {
  private static final String CHEAP =
      "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xmx256m";
  private static final long PATIENCE_SECONDS = 900;

  private final Process process;
  private final Path log;

  /** Its temporary files go beside the configuration, since a killed JVM leaves them behind. */
  RealProcess(Path config, String... arguments) throws IOException {
    Path temporary = Files.createTempDirectory(config.getParent(), "tmp");
    String options = CHEAP + " -Djava.io.tmpdir=" + temporary;
    String launcher = System.getProperty("faults.launcher");
    List<String> command = new ArrayList<>();
    if (launcher == null) {
      command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
      command.addAll(List.of(options.split(" ")));
      command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
    } else {
      command.add(launcher);
    }
    command.addAll(List.of(arguments));
    log = temporary.resolve("log");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    builder
        .environment()
        .putAll(Map.of("JAVA_OPTS", options, "LANDFALL_CONFIG", config.toString()));
    process = builder.start();
  }

  /**
   * Returns once a file has appeared in one of the folders below this one, or the process has
   * ended.
   */
  void awaitWriteBelow(Path root) throws IOException, InterruptedException {
    try (WatchService watcher = root.getFileSystem().newWatchService()) {
      for (Path folder : Trees.walk(root).stream().filter(Files::isDirectory).toList()) {
        folder.register(watcher, StandardWatchEventKinds.ENTRY_CREATE);
      }
      while (watcher.poll(100, TimeUnit.MILLISECONDS) == null) {
        if (!process.isAlive()) {
          return;
        }
      }
    }
  }

  /** Sends SIGKILL after this long; false if the process had ended by itself. */
  boolean killAfter(Duration delay) throws InterruptedException {
    if (!process.waitFor(delay.toNanos(), TimeUnit.NANOSECONDS)) {
      process.destroyForcibly();
    }
    return exitCode() == 128 + 9;
  }

  void terminate() {
    process.destroy();
  }

  boolean isAlive() {
    return process.isAlive();
  }

  int exitCode() throws InterruptedException {
    assertThat(process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS)).as("the process ends").isTrue();
    return process.exitValue();
  }

  String output() {
    return Trees.unchecked(() -> Files.readString(log));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    Trees.delete(log.getParent());
  }
}
