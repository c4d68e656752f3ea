package dev.landfall.daemon.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.landfall.catalog.servers.Program;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** Debezium's embedded engine in a process of its own, capturing the table {@code items}. */
final class DebeziumProcess implements Closeable {
  private static final Path JARS = Path.of(Program.installed("LANDFALL_TEST_DEBEZIUM"));
  private static final int PATIENCE = 1800;

  private final Path records;
  private final Path log;
  private final Program program;

  DebeziumProcess(Path folder, Map<String, String> connector) throws IOException {
    Properties settings = new Properties();
    settings.putAll(
        Map.of(
            "name", "test",
            "topic.prefix", "shop",
            "database.hostname", "127.0.0.1",
            "offset.storage", "org.apache.kafka.connect.storage.MemoryOffsetBackingStore",
            "skipped.operations", "none",
            "provide.transaction.metadata", "true",
            "heartbeat.interval.ms", "500",
            "poll.interval.ms", "50",
            "incremental.snapshot.chunk.size", "25",
            "snapshot.fetch.size", "20"));
    settings.putAll(connector);
    Path file = folder.resolve("debezium.properties");
    try (Writer out = Files.newBufferedWriter(file)) {
      settings.store(out, null);
    }
    records = Files.createFile(folder.resolve("records"));
    log = folder.resolve("debezium.log");
    program =
        new Program(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                JARS + "/*",
                "src/debezium/Capture.java",
                file.toString(),
                records.toString()),
            log);
  }

  /** A connection by one of the drivers that come with Debezium. */
  static Connection connect(String driver, String url) throws SQLException {
    try {
      List<URL> jars = new ArrayList<>();
      for (File jar :
          JARS.toFile().listFiles((in, name) -> name.matches("(mysql-connector|postgresql).*"))) {
        jars.add(jar.toURI().toURL());
      }
      ClassLoader loader =
          new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
      return loader
          .loadClass(driver)
          .asSubclass(Driver.class)
          .getConstructor()
          .newInstance()
          .connect(url, new Properties());
    } catch (IOException | ReflectiveOperationException e) {
      throw new SQLException(e);
    }
  }

  /**
   * Waits for a record with this text, and returns all so far, with heartbeats and the marks of
   * transactions but without the signals.
   */
  List<String> await(String text) throws IOException, InterruptedException {
    for (int tries = 0; tries < PATIENCE; tries++) {
      String all = new String(Files.readAllBytes(records), UTF_8);
      List<String> lines =
          all.substring(0, all.lastIndexOf('\n') + 1)
              .lines()
              .filter(line -> !line.substring(0, line.indexOf('\t')).endsWith(".signals"))
              .map(line -> line.substring(line.indexOf('\t') + 1))
              .toList();
      if (lines.stream().anyMatch(line -> line.contains(text))) {
        return lines;
      }
      if (Files.readString(log).contains("Engine has failed")) {
        break;
      }
      Thread.sleep(100);
    }
    throw new IOException("No record has " + text + ":\n" + Files.readString(log));
  }

  @Override
  public void close() {
    program.close();
  }
}
