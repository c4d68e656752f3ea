package dev.landfall.daemon.format;

import java.io.IOException;
import java.io.InputStream;

/** Sees the innermost bytes of a packed file: once for a compressed one, else for each entry. */
public interface UnpackedTap {
  UnpackedTap NONE = (bytes, isEntry) -> bytes;

  /**
   * Returns the stream to read in place of this one.
   *
   * @throws NotDataException to have these bytes passed over
   */
  InputStream tap(InputStream bytes, boolean isEntry) throws IOException;
}
