package dev.landfall.daemon.format.archive;

import java.io.InputStream;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The files of an archive, in its order. */
public interface ArchiveEntries {
  /**
   * One file, whose bytes can be had once, and only until the next is asked for.
   *
   * @param size what the archive claims
   */
  record Entry(String name, long size, Supplier<InputStream> bytes) {}

  /** Whether the bytes of an entry can be had more than once after all. */
  default boolean isRepeatable() {
    return false;
  }

  /** Null after the last, by when the archive's end has been checked. */
  @Nullable Entry next();
}
