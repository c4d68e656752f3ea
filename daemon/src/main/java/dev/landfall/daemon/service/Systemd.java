package dev.landfall.daemon.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.landfall.daemon.log.Printable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.newsclub.net.unix.AFUNIXDatagramChannel;
import org.newsclub.net.unix.AFUNIXSocketAddress;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The messages of {@code sd_notify}. Without {@code NOTIFY_SOCKET} it does nothing, and loads no
 * native code.
 */
final class Systemd {
  private static final Logger LOG = LoggerFactory.getLogger(Systemd.class);

  private final @Nullable String socket;
  private final @Nullable Duration betweenPings;
  private String lastStatus = "";
  private long nextPing = System.nanoTime();
  private boolean warned;

  Systemd(Map<String, String> environment) {
    socket = environment.get("NOTIFY_SOCKET");
    String micros = environment.getOrDefault("WATCHDOG_USEC", "");
    betweenPings =
        micros.matches("[0-9]{1,18}")
            ? Duration.of(Long.parseLong(micros) / 4, ChronoUnit.MICROS)
            : null;
  }

  /**
   * Feeds the watchdog only while every table makes progress, so that systemd restarts a daemon
   * that hangs.
   */
  void report(String status, boolean progress) {
    if (!status.equals(lastStatus)) {
      send("STATUS=" + Printable.of(status));
    }
    lastStatus = status;
    if (progress && betweenPings != null && System.nanoTime() - nextPing >= 0) {
      nextPing = System.nanoTime() + betweenPings.toNanos();
      send("WATCHDOG=1");
    }
  }

  void send(String message) {
    if (socket == null || socket.isEmpty()) {
      return;
    }
    try (AFUNIXDatagramChannel channel = AFUNIXDatagramChannel.open()) {
      channel.connect(
          socket.startsWith("@")
              ? AFUNIXSocketAddress.inAbstractNamespace(socket.substring(1))
              : AFUNIXSocketAddress.of(Path.of(socket)));
      channel.write(ByteBuffer.wrap(message.getBytes(UTF_8)));
    } catch (IOException e) {
      if (!warned) {
        LOG.warn("systemd cannot be told how Landfall is doing, at {}: {}", socket, e.toString());
      }
      warned = true;
    }
  }
}
