package dev.landfall.catalog.work;

import java.util.concurrent.atomic.LongAdder;

/**
 * Counts the steps of long work that has no other sign of life, such as sorting and rewriting, so
 * that it can be told from a hang. Each table has its own, so that a busy one cannot hide a hung
 * one.
 */
public final class Heartbeat {
  private static final ThreadLocal<Heartbeat> CURRENT = ThreadLocal.withInitial(Heartbeat::new);

  private final LongAdder beats = new LongAdder();

  static Heartbeat current() {
    return CURRENT.get();
  }

  public static void beat() {
    current().beats.increment();
  }

  /** From now on this thread's steps count here. */
  public void attach() {
    CURRENT.set(this);
  }

  public long beats() {
    return beats.sum();
  }
}
