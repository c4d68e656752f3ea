package dev.landfall.daemon.format.archive;

import java.io.IOException;
import java.io.InputStream;

/** A view of another stream that reads, and so also skips, through one method alone. */
abstract class BulkStream extends InputStream {
  final InputStream in;

  BulkStream(InputStream in) {
    this.in = in;
  }

  @Override
  public abstract int read(byte[] target, int offset, int length);

  @Override
  public final int read() {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public final void close() throws IOException {
    in.close();
  }
}
