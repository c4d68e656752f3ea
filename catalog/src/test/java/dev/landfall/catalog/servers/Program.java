package dev.landfall.catalog.servers;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.work.Retries;
import java.io.Closeable;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A server in a process of its own, installed by {@code .ci/servers}. */
public final class Program implements Closeable {
  private final Process process;
  private final Path log;

  public Program(List<String> command, Path log) throws IOException {
    this.log = log;
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  /** Where the server is installed. */
  public static String installed(String variable) {
    return requireNonNull(
        System.getenv(variable), variable + " is not set; source .ci/servers first");
  }

  public void awaitPort(int port) throws IOException {
    Retries retries = new Retries(80);
    while (true) {
      try (Socket probe = new Socket(Relay.LOOPBACK, port)) {
        return;
      } catch (IOException e) {
        if (!process.isAlive() || !retries.pause()) {
          close();
          throw new IOException("The server did not start:\n" + Files.readString(log), e);
        }
      }
    }
  }

  public void awaitSuccess() throws IOException {
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException("The program failed:\n" + Files.readString(log));
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
