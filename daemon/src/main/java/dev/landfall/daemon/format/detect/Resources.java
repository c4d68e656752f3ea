package dev.landfall.daemon.format.detect;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;

/** What was opened on the way to a reader, to be closed with it, last first. */
final class Resources implements AutoCloseable {
  private final Deque<Closeable> opened = new ArrayDeque<>();

  <T extends Closeable> T add(T resource) {
    opened.push(resource);
    return resource;
  }

  @Override
  public void close() {
    Closeable last = opened.poll();
    if (last != null) {
      try (Resources rest = this) {
        last.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
