package dev.landfall.catalog.work;

import java.time.Duration;

/** A bounded number of further tries at one thing, with a {@link Backoff} between. Not shared. */
public final class Retries {
  private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(2));

  private final int most;
  private int used;

  public Retries(int most) {
    this.most = most;
  }

  /** Pauses before another try; false when none is left or the thread is told to stop. */
  public boolean pause() {
    if (used >= most) {
      return false;
    }
    BACKOFF.pause(++used);
    return !Thread.currentThread().isInterrupted();
  }
}
