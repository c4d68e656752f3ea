package dev.landfall.daemon.source.tree;

import java.io.IOException;

/** A server that holds folders. */
public interface Server {
  /**
   * Connects and signs in. An {@link IOException} is tried again; what must not be, as a wrong
   * password, is thrown as an {@link OutageException}.
   */
  Session connect() throws IOException;

  int filesInFlight();

  /** Whether it may be a mailbox, which withdraws a file once it has been fetched. */
  default boolean mayWithdraw() {
    return true;
  }
}
