package dev.landfall.catalog.work;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/** Waits that double from try to try, with jitter so that rivals fall out of step. */
public record Backoff(Duration first, Duration longest) {
  /** How long to wait after this many failures in a row, from 1. */
  public Duration after(int failures) {
    long ceiling = Math.min(longest.toMillis(), first.toMillis() << Math.min(failures - 1, 24));
    return Duration.ofMillis(ceiling / 2 + ThreadLocalRandom.current().nextLong(ceiling / 2 + 1));
  }

  public void pause(int failures) {
    LockSupport.parkNanos(after(failures).toNanos());
  }
}
