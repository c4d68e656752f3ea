package dev.landfall.catalog.error;

/**
 * A source, a store or the catalog failed. It says nothing about any file; trying again is safe.
 */
public final class OutageException extends LandfallException {
  public OutageException(String message) {
    super(message, null);
  }

  public OutageException(String message, Throwable cause) {
    super(message, cause);
  }
}
