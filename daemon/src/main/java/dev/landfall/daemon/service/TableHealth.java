package dev.landfall.daemon.service;

import dev.landfall.catalog.error.LandfallException;
import dev.landfall.catalog.work.Heartbeat;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.files.FilePlan;
import dev.landfall.daemon.poll.Summary;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the daemon knows of one table since it started. Its own thread writes; any may read. */
final class TableHealth {
  private static final int RECENT_BATCHES = 60;

  /**
   * A poll that shows no sign of life for this long is hung. Every time-out of a store is shorter.
   */
  static final Duration STALL = Duration.ofMinutes(10);

  /** One commit: its rows, and how long its oldest file had waited. */
  record Point(Instant time, long rows, Duration lag) {}

  final TableConfig table;
  volatile FilePlan.Backlog backlog = FilePlan.Backlog.NONE;
  volatile Map<String, Integer> files = Map.of();
  volatile @Nullable String watermark;
  volatile @Nullable Instant lastSuccess;
  volatile @Nullable LandfallException failure;

  private final Clock clock;
  private final Heartbeat heartbeat = new Heartbeat();
  private final Deque<Point> recent = new ArrayDeque<>();
  private volatile boolean working;
  private volatile boolean beaten;
  private long lastSign;
  private long beats;

  TableHealth(TableConfig table, Clock clock) {
    this.table = table;
    this.clock = clock;
  }

  String name() {
    return table.name().toString();
  }

  /** On the table's thread. Resting, and waiting for a turn, are no stall. */
  void working(boolean now) {
    heartbeat.attach();
    beaten = true;
    working = now;
  }

  void beat() {
    if (!beaten) {
      beaten = true;
    }
  }

  synchronized boolean isStalled() {
    if (!working || beaten || beats != heartbeat.beats()) {
      beaten = false;
      beats = heartbeat.beats();
      lastSign = clock.millis();
    }
    return clock.millis() - lastSign > STALL.toMillis();
  }

  synchronized void committed(Summary commit) {
    polled(commit);
    Instant landed = commit.oldestFile();
    if (commit.rows().read() == 0) {
      return;
    }
    recent.addLast(
        new Point(
            clock.instant(),
            commit.rows().read(),
            landed == null || landed.isAfter(clock.instant())
                ? Duration.ZERO
                : Duration.between(landed, clock.instant())));
    if (recent.size() > RECENT_BATCHES) {
      recent.removeFirst();
    }
  }

  void polled(Summary summary) {
    files = summary.files();
    watermark = summary.watermark();
    lastSuccess = clock.instant();
    failure = null;
  }

  synchronized List<Point> recent() {
    return List.copyOf(recent);
  }

  int troubledFiles() {
    return files.getOrDefault("failed", 0) + files.getOrDefault("held", 0);
  }

  /** One word for the status page and the status line. */
  String state() {
    if (isStalled()) {
      return "stalled";
    }
    if (failure != null) {
      return "failing";
    }
    if (backlog.files() > 0) {
      return "loading";
    }
    return lastSuccess == null
        ? "starting"
        : troubledFiles() > 0 ? "needs attention" : "up to date";
  }
}
