package dev.landfall.daemon.format.archive;

import dev.landfall.daemon.format.BadFileException;
import java.util.HashSet;
import java.util.Set;

/** The names of an archive's entries so far, which must differ and are held in memory. */
final class EntryNames {
  /** As much as a zip's directory may take, with what it spends on each entry. */
  private static final int MOST_BYTES = 4 << 20;

  private static final int BYTES_AN_ENTRY = 46;

  private final String format;
  private final Set<String> names = new HashSet<>();
  private long bytes;

  EntryNames(String format) {
    this.format = format;
  }

  String add(String name) {
    bytes += BYTES_AN_ENTRY + name.length();
    if (bytes > MOST_BYTES) {
      throw new BadFileException("the " + format + " archive lists too many entries; split it");
    }
    if (!names.add(name)) {
      throw new BadFileException(
          "the " + format + " archive has two entries named " + name + "; keep one");
    }
    return name;
  }
}
