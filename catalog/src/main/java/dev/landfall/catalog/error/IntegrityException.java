package dev.landfall.catalog.error;

/** What is stored does not prove which files are loaded, so loading stops rather than guess. */
public final class IntegrityException extends LandfallException {
  public IntegrityException(String message) {
    super(message, null);
  }

  public IntegrityException(String message, Throwable cause) {
    super(message, cause);
  }
}
