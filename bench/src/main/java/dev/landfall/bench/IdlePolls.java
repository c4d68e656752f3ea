package dev.landfall.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * Times a daemon's idle polls. They print nothing, so they are told by its use of the processor:
 * each is a burst between two rests in which the table's thread takes part. The compiler's and
 * collector's work counts against Landfall.
 */
final class IdlePolls {
  /** The daemon's {@code poll}: long enough to tell a rest from a pause within a poll. */
  static final String INTERVAL = "1s";

  private static final long SAMPLE_NANOS = 20_000_000;
  private static final long BUSY_NANOS = 2_000_000;
  private static final int SAMPLES_OF_REST = 15;
  private static final long PATIENCE_NANOS = TimeUnit.MINUTES.toNanos(5);

  /** The start, with the poll that reads the manifest, and two polls more. */
  private static final int WARM_UP = 3;

  private static final int TIMED = 3;

  private final Child daemon;
  private Map<Path, Long> ranBefore = Map.of();
  private boolean tableRan;

  private IdlePolls(Child daemon) {
    this.daemon = daemon;
  }

  static Cost median(Lake lake) throws IOException {
    try (Child daemon = lake.start("run", "--json")) {
      IdlePolls polls = new IdlePolls(daemon);
      List<Cost> costs = new ArrayList<>();
      while (costs.size() < WARM_UP + TIMED) {
        costs.add(new Cost(polls.nextBurst() / 1e9, daemon.soFar().peakBytes()));
      }
      daemon.stop();
      return Cost.median(costs.subList(WARM_UP, costs.size()));
    }
  }

  /** The nanoseconds for which any thread ran, up to the next rest. */
  private long nextBurst() throws IOException {
    long began = System.nanoTime();
    long sampled = began;
    long busy = 0;
    int quiet = 0;
    tableRan = false;
    while (!tableRan || busy == 0 || quiet < SAMPLES_OF_REST) {
      busy = tableRan ? busy : 0;
      LockSupport.parkNanos(SAMPLE_NANOS);
      long ran = ranSinceLastSample();
      long now = System.nanoTime();
      if (now - began > PATIENCE_NANOS) {
        throw new IOException("The daemon did not poll and then rest within five minutes.");
      }
      quiet = ran < BUSY_NANOS ? quiet + 1 : 0;
      busy += quiet > 0 ? 0 : Math.min(ran, now - sampled);
      sampled = now;
    }
    return busy;
  }

  private long ranSinceLastSample() throws IOException {
    Map<Path, Long> ran = new HashMap<>();
    try (Stream<Path> threads = Files.list(Path.of("/proc/" + daemon.pid() + "/task"))) {
      threads.forEach(thread -> runTime(thread).ifPresent(nanos -> ran.put(thread, nanos)));
    }
    long sum = 0;
    for (Map.Entry<Path, Long> thread : ran.entrySet()) {
      long more = thread.getValue() - ranBefore.getOrDefault(thread.getKey(), 0L);
      tableRan |= more > 0 && isTables(thread.getKey());
      sum += more;
    }
    ranBefore = ran;
    return sum;
  }

  private static boolean isTables(Path thread) {
    try {
      return Files.readString(thread.resolve("comm")).startsWith("landfall-shop");
    } catch (IOException ended) {
      return false;
    }
  }

  /** Empty for a thread that has just ended. */
  private static OptionalLong runTime(Path thread) {
    try {
      String figures = Files.readString(thread.resolve("schedstat"));
      return OptionalLong.of(Long.parseLong(figures.substring(0, figures.indexOf(' '))));
    } catch (IOException e) {
      return OptionalLong.empty();
    }
  }
}
