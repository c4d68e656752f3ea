package dev.landfall.daemon.read;

import org.jspecify.annotations.Nullable;

/**
 * A row that is kept aside.
 *
 * @param column null where no one column is at fault
 * @param passedOver whether the row is no data, as a total is, so that nothing is amiss
 */
public record Reject(
    long line, @Nullable String column, String reason, String raw, boolean passedOver) {
  /** A row that is at fault. */
  public Reject(long line, @Nullable String column, String reason, String raw) {
    this(line, column, reason, raw, false);
  }
}
