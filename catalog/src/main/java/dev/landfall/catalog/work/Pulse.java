package dev.landfall.catalog.work;

import java.util.concurrent.atomic.LongAdder;

/**
 * Counts the steps of long work that has no other sign of life, such as sorting and rewriting, so
 * that it can be told from a hang.
 */
public final class Pulse {
  private static final LongAdder BEATS = new LongAdder();

  private Pulse() {}

  public static void beat() {
    BEATS.increment();
  }

  public static long beats() {
    return BEATS.sum();
  }
}
