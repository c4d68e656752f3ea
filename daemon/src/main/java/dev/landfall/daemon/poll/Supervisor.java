package dev.landfall.daemon.poll;

import dev.landfall.daemon.files.FilePlan;
import java.util.function.Supplier;

/**
 * Whoever runs a poller: it is asked, often, whether to stop, and may also ration and watch the
 * work.
 */
public interface Supervisor {
  boolean isStopping();

  /** Throws {@link StoppedException} if the work is to stop. */
  default void checkpoint() {
    if (isStopping()) {
      throw new StoppedException();
    }
  }

  /**
   * Runs work that takes a batch's worth of memory, once there is that much to spare. The work must
   * not ask again: it could wait for its own turn.
   */
  default <T> T inTurn(Supplier<T> work) {
    return work.get();
  }

  /** Before each batch, and at the end of a poll: what is ready and not yet loaded. */
  default void due(FilePlan.Backlog backlog) {}

  /** From any thread: so many more bytes of the files in hand have been read. */
  default void read(long bytes) {}
}
