package dev.landfall.daemon.format;

/**
 * The file cannot be loaded as it is. The reason gives the line or column, the cause and the
 * remedy, but not the path.
 */
public final class BadFileException extends RuntimeException {
  public BadFileException(String reason) {
    super(reason);
  }

  public BadFileException(String reason, Throwable cause) {
    super(reason, cause);
  }
}
