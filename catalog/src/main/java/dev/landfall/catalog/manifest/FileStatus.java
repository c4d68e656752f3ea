package dev.landfall.catalog.manifest;

import java.util.Locale;

/** What became of the last version seen of a file. */
public enum FileStatus {
  LOADED,
  SKIPPED,
  FAILED,
  HELD,
  WAITING,
  REMOVED,
  UNDONE;

  private final String label = name().toLowerCase(Locale.ROOT);

  /** As stored and shown. */
  public String label() {
    return label;
  }

  public boolean needsAttention() {
    return this == FAILED || this == HELD;
  }
}
