package dev.landfall.daemon.format.detect;

import dev.landfall.daemon.format.Content;
import dev.landfall.daemon.format.NotDataException;
import dev.landfall.daemon.format.RawReader;
import dev.landfall.daemon.format.ReadHints;
import dev.landfall.daemon.format.UnpackedTap;
import dev.landfall.daemon.format.archive.Expansion;

/** Opens a file of any format. */
public final class Formats {
  /** Rises with each release that reads files which the one before skipped. */
  public static final int GENERATION = 1;

  private Formats() {}

  /**
   * Detects the format and opens its reader. Plain and compressed text is opened once and read
   * once.
   *
   * @throws NotDataException if the file is empty or provably no data
   * @throws BadFileException if it cannot be read as what it is
   * @throws UncheckedIOException if the content, or the scratch folder, fails
   */
  public static RawReader open(Content content, ReadHints hints) {
    if (content.size() == 0) {
      throw NotDataException.empty();
    }
    return new Detection(content.path(), hints, new Expansion(content.size()), 0, content.newTap())
        .open(content);
  }

  /**
   * Shows the tap the innermost bytes of a packed file, and parses nothing.
   *
   * @param tap must have the bytes passed over
   * @return false if the file is not packed
   */
  public static boolean unpack(Content content, ReadHints hints, UnpackedTap tap) {
    return new Detection(content.path(), hints, new Expansion(content.size()), 0, tap)
        .unpack(content);
  }
}
