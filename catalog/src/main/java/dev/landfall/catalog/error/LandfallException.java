package dev.landfall.catalog.error;

import org.jspecify.annotations.Nullable;

/**
 * An expected failure. Its message gives the cause, the place and the remedy, holds no secret, and
 * is shown without a stack trace.
 */
public abstract sealed class LandfallException extends RuntimeException
    permits UsageException, OutageException, IntegrityException {
  LandfallException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  @Override
  public final String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
