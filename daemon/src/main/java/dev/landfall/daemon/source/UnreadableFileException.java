package dev.landfall.daemon.source;

import org.jspecify.annotations.Nullable;

/** The source works, but withholds this one file: it is forbidden, or in an archive tier. */
public final class UnreadableFileException extends RuntimeException {
  /** The reason says what to do, and does not repeat the file's path. */
  public UnreadableFileException(String reason, @Nullable Throwable cause) {
    super(reason, cause);
  }

  /** The version is the listed one, and yet its bytes do not come to the listed size. */
  public static UnreadableFileException wrongLength(SourceFile file) {
    return new UnreadableFileException(
        "the store lists it with %d bytes but sends another number, so nothing shows that it came whole; have the store send it as stored, without unpacking it or converting its line ends"
            .formatted(file.size()),
        null);
  }
}
