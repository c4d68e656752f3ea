package dev.landfall.daemon.source.tree;

import dev.landfall.catalog.storage.Failures;
import dev.landfall.catalog.work.Retries;
import dev.landfall.daemon.source.FileChangedException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lends out sessions and keeps some for reuse. It never makes a caller wait for one, since a reader
 * may open a file twice; callers bound their own number.
 */
final class Sessions implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Sessions.class);
  static final int RETRIES = 3;

  private final Server server;
  private final Deque<Session> idle = new ArrayDeque<>();
  private boolean closed;

  Sessions(Server server) {
    this.server = server;
  }

  /** Something to do with a session, which is safe to repeat. */
  interface Call<T extends @Nullable Object> {
    T on(Session session) throws IOException;
  }

  /** Runs the call, again on a new connection if this one breaks. */
  <T extends @Nullable Object> T call(Call<T> call) throws IOException {
    Retries retries = new Retries(RETRIES);
    while (true) {
      try {
        return callOnce(call);
      } catch (RefusedException e) {
        throw e;
      } catch (IOException e) {
        if (!retries.pause()) {
          throw e;
        }
      }
    }
  }

  private <T extends @Nullable Object> T callOnce(Call<T> call) throws IOException {
    Session session = borrow();
    try {
      T result = call.on(session);
      giveBack(session);
      return result;
    } catch (RefusedException | FileChangedException e) {
      giveBack(session);
      throw e;
    } catch (IOException | RuntimeException e) {
      // What broke this one has most likely broken the idle ones.
      discard(session);
      discardIdle();
      throw e;
    }
  }

  Session borrow() throws IOException {
    Session session = takeIdle();
    return session != null ? session : server.connect();
  }

  void giveBack(Session session) {
    synchronized (this) {
      if (!closed && idle.size() < server.filesInFlight()) {
        idle.push(session);
        return;
      }
    }
    discard(session);
  }

  void discard(Session session) {
    try {
      session.close();
    } catch (IOException e) {
      LOG.debug("Could not close a connection: {}", Failures.reason(e));
    }
  }

  void discardIdle() {
    for (Session session = takeIdle(); session != null; session = takeIdle()) {
      discard(session);
    }
  }

  private synchronized @Nullable Session takeIdle() {
    return idle.poll();
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    discardIdle();
  }
}
