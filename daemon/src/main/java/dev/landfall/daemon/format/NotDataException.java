package dev.landfall.daemon.format;

/** The file is empty or of no known format. It is recorded as skipped, with this reason. */
public final class NotDataException extends RuntimeException {
  public NotDataException(String reason) {
    super(reason);
  }
}
