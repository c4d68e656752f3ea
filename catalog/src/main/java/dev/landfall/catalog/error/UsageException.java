package dev.landfall.catalog.error;

/** The command or the configuration is wrong. Trying again cannot help. */
public final class UsageException extends LandfallException {
  public UsageException(String message) {
    super(message, null);
  }

  public UsageException(String message, Throwable cause) {
    super(message, cause);
  }
}
