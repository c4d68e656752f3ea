package dev.landfall.daemon.fetch;

import static java.util.Objects.requireNonNull;

import dev.landfall.daemon.source.Source;
import dev.landfall.daemon.source.SourceFile;
import java.io.Closeable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * The files of one batch. Where the source has latency to hide, small ones are fetched ahead of the
 * readers, within a budget.
 */
public final class Fetcher implements Closeable {
  static final long BUDGET = 32L << 20;

  private static final Duration WAIT_FOR_ROOM = Duration.ofMillis(5);

  private final AtomicLong budget = new AtomicLong(BUDGET);
  private final Map<SourceFile, LandedFile> files = new HashMap<>();
  private final ConcurrentLinkedQueue<LandedFile> ahead = new ConcurrentLinkedQueue<>();

  public Fetcher(Source source, List<SourceFile> inOrder, boolean fetchesAhead) {
    for (SourceFile listed : inOrder) {
      LandedFile file = new LandedFile(source, listed, budget);
      files.put(listed, file);
      if (fetchesAhead
          && source.filesInFlight() > 1
          && listed.refusal() == null
          && listed.size() <= LandedFile.SMALL) {
        ahead.add(file);
      }
    }
    for (int threads = Math.min(source.filesInFlight(), ahead.size() - 1); threads > 0; threads--) {
      Thread thread = new Thread(this::fetchAhead, "landfall-fetch");
      thread.setDaemon(true);
      thread.start();
    }
  }

  public LandedFile file(SourceFile listed) {
    return requireNonNull(files.get(listed));
  }

  private void fetchAhead() {
    while (!ahead.isEmpty()) {
      LandedFile next = budget.get() > 0 ? ahead.poll() : null;
      if (next == null) {
        LockSupport.parkNanos(WAIT_FOR_ROOM.toNanos());
      } else {
        next.fetchAhead();
      }
    }
  }

  @Override
  public void close() {
    ahead.clear();
  }
}
