package dev.landfall.catalog.work;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Lends each running thread a buffer of its own, and makes no more than were ever needed at once.
 */
public final class Pool<T> {
  private final Supplier<T> maker;
  private final Deque<T> idle = new ArrayDeque<>();

  public Pool(Supplier<T> maker) {
    this.maker = maker;
  }

  public void use(Consumer<T> work) {
    T item = take();
    try {
      work.accept(item);
    } finally {
      giveBack(item);
    }
  }

  /** Takes all the buffers out. None may be in use. */
  public synchronized List<T> drain() {
    List<T> all = List.copyOf(idle);
    idle.clear();
    return all;
  }

  private synchronized T take() {
    return idle.isEmpty() ? maker.get() : idle.pop();
  }

  private synchronized void giveBack(T item) {
    idle.push(item);
  }
}
