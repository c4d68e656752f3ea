package dev.landfall.catalog.servers;

import dev.landfall.catalog.storage.HadoopSettings;
import dev.landfall.catalog.work.Retries;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/** A name node behind a relay, and one data node. */
public final class HdfsServer implements Closeable {
  private static final String PACKAGE = "org.apache.hadoop.hdfs.server.";

  private final Path folder;
  private final int port = Relay.freePort();
  private final List<Closeable> parts = new ArrayList<>();
  private final Relay relay = new Relay(port);
  private final FileSystem files;

  public HdfsServer(Path folder) throws IOException {
    this.folder = folder;
    parts.add(relay);
    try {
      writeSettings();
      run("namenode.NameNode", "-format").awaitSuccess();
      run("namenode.NameNode").awaitPort(port);
      run("datanode.DataNode");
      files =
          FileSystem.newInstance(
              URI.create("hdfs://127.0.0.1:" + port), HadoopSettings.configuration(Map.of()));
      parts.add(0, files);
      Retries retries = new Retries(80);
      while (files.getStatus().getCapacity() == 0) {
        if (!retries.pause()) {
          throw new IOException("No data node has joined; see " + folder);
        }
      }
    } catch (IOException | RuntimeException | LinkageError e) {
      close();
      throw e;
    }
  }

  public Relay relay() {
    return relay;
  }

  public String uri() {
    return "hdfs://127.0.0.1:" + relay.port();
  }

  /** A client that goes round the relay. */
  public FileSystem files() {
    return files;
  }

  @Override
  public void close() throws IOException {
    for (Closeable part : parts) {
      part.close();
    }
  }

  private void writeSettings() throws IOException {
    Configuration site = new Configuration(false);
    site.set("fs.defaultFS", "hdfs://127.0.0.1:" + port);
    site.set("hadoop.tmp.dir", folder.toString());
    site.set("dfs.datanode.hostname", "127.0.0.1");
    site.set("dfs.namenode.accesstime.precision", "0");
    for (String address :
        List.of(
            "namenode.http-address",
            "datanode.address",
            "datanode.ipc.address",
            "datanode.http.address")) {
      site.set("dfs." + address, "127.0.0.1:0");
    }
    try (OutputStream out = Files.newOutputStream(folder.resolve("hdfs-site.xml"))) {
      site.writeXml(out);
    }
  }

  private Program run(String main, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-cp",
                folder + ":" + Program.installed("LANDFALL_TEST_HDFS") + "/*",
                PACKAGE + main));
    command.addAll(List.of(arguments));
    Program program = new Program(command, folder.resolve(main + ".log"));
    parts.add(program);
    return program;
  }
}
