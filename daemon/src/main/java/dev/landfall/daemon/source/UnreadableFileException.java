package dev.landfall.daemon.source;

import org.jspecify.annotations.Nullable;

/** The source works, but withholds this one file: it is forbidden, or in an archive tier. */
public final class UnreadableFileException extends RuntimeException {
  /** The reason says what to do, and does not repeat the file's path. */
  public UnreadableFileException(String reason, @Nullable Throwable cause) {
    super(reason, cause);
  }
}
