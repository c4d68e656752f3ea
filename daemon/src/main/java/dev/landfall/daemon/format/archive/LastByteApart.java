package dev.landfall.daemon.format.archive;

import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.UncheckedIOException;

/**
 * Gives a stream's last byte in a read of its own. After a whole frame, zstd-jni takes the end of
 * its input for a clean one unless it has read again since, and so misses a cut in a small later
 * frame.
 */
final class LastByteApart extends BulkStream {
  private final PushbackInputStream source;

  LastByteApart(InputStream in) {
    super(in);
    this.source = new PushbackInputStream(in, 2);
  }

  @Override
  public int read(byte[] target, int offset, int length) {
    try {
      int count = source.read(target, offset, length);
      if (count <= 1) {
        return count;
      }
      int next = source.read();
      source.unread(next >= 0 ? next : target[offset + count - 1]);
      return next >= 0 ? count : count - 1;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
