package dev.landfall.daemon.source.tree;

import java.io.IOException;

/** The server is well, and said no. Asking again would not help. */
public final class RefusedException extends IOException {
  public RefusedException(String answer) {
    super(answer);
  }
}
