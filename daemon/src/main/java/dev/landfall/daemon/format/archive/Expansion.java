package dev.landfall.daemon.format.archive;

import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.Limits;

/** Counts what one file unpacks to, through all its layers. */
public final class Expansion {
  private final long allowed;
  private long unpacked;

  public Expansion(long fileSize) {
    this.allowed = Math.max(Limits.EXPANSION_FREE_BYTES, fileSize * Limits.EXPANSION);
  }

  /** For a second pass over the same bytes. */
  public Expansion again() {
    return new Expansion(allowed / Limits.EXPANSION);
  }

  void add(int bytes) {
    unpacked += bytes;
    if (unpacked > allowed) {
      throw new BadFileException(
          "expands past the limit of 1,000-fold and 1 GB; land it uncompressed if that is meant");
    }
  }
}
