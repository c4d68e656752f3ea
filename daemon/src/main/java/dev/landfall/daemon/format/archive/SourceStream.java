package dev.landfall.daemon.format.archive;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** Makes the faults of a stream unchecked, so that they pass through a decoder as they are. */
final class SourceStream extends BulkStream {
  SourceStream(InputStream in) {
    super(in);
  }

  @Override
  public int read(byte[] target, int offset, int length) {
    try {
      return in.read(target, offset, length);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
