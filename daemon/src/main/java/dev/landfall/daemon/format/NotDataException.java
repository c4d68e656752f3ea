package dev.landfall.daemon.format;

/** The file is empty, or provably no data. It is recorded as skipped, with this reason. */
public final class NotDataException extends RuntimeException {
  private static final String EMPTY = "empty";

  public NotDataException(String reason) {
    super(reason);
  }

  public static NotDataException empty() {
    return new NotDataException(EMPTY);
  }

  /** Whether nothing at all is in the file. */
  public boolean isEmpty() {
    return EMPTY.equals(getMessage());
  }
}
