package dev.landfall.catalog.storage;

import java.util.concurrent.ThreadLocalRandom;

/** A bounded series of growing pauses, jittered so that rivals fall out of step. Not shared. */
public final class Backoff {
  private static final long FIRST_MILLIS = 100;
  private static final long LONGEST_MILLIS = 2000;

  private final int retries;
  private int used;

  public Backoff(int retries) {
    this.retries = retries;
  }

  /** Pauses before another try; false when none is left or the thread is told to stop. */
  public boolean pause() {
    if (used >= retries) {
      return false;
    }
    long limit = Math.min(LONGEST_MILLIS, FIRST_MILLIS << Math.min(used++, 10));
    try {
      Thread.sleep(ThreadLocalRandom.current().nextLong(limit / 2, limit));
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
