package dev.landfall.daemon.format.archive;

import java.io.IOException;
import java.io.InputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;

/**
 * Deflate streams, with or without zlib's header. The JDK's reader alone would stop after the
 * first.
 */
final class DeflateMembers extends Members {
  private final Inflater inflater;

  DeflateMembers(InputStream source, boolean bare) {
    super(source);
    this.inflater = new Inflater(bare);
  }

  @Override
  InputStream openMember() {
    inflater.reset();
    return new InflaterInputStream(source, inflater, READ_AHEAD) {
      private boolean ended;

      @Override
      public int read(byte[] target, int offset, int length) throws IOException {
        int count = ended ? -1 : super.read(target, offset, length);
        if (count < 0 && !ended) {
          if (inf.needsDictionary()) {
            throw new IOException("it needs a dictionary");
          }
          ended = true;
          source.unread(buf, len - inf.getRemaining(), inf.getRemaining());
        }
        return count;
      }
    };
  }

  @Override
  public void close() throws IOException {
    inflater.end();
    super.close();
  }
}
