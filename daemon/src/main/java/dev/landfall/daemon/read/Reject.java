package dev.landfall.daemon.read;

import org.jspecify.annotations.Nullable;

/**
 * A row that is kept aside.
 *
 * @param column null where no one column is at fault
 */
public record Reject(long line, @Nullable String column, String reason, String raw) {}
