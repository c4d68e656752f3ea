package dev.landfall.daemon.format.archive;

import dev.landfall.daemon.format.BadFileException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import org.tukaani.xz.MemoryLimitException;

/** The output of a decoder, counted against the file's limit. */
class UnpackedStream extends BulkStream {
  private final String format;
  private final Expansion expansion;

  UnpackedStream(InputStream decoder, String format, Expansion expansion) {
    super(decoder);
    this.format = format;
    this.expansion = expansion;
  }

  static BadFileException damaged(String format, IOException cause) {
    String detail = Objects.requireNonNullElse(cause.getMessage(), "it ends early");
    if (cause instanceof MemoryLimitException || detail.contains("too much memory")) {
      return new BadFileException(
          "the "
              + format
              + " data needs too much memory to unpack; compress it with a smaller window",
          cause);
    }
    String state =
        cause instanceof EOFException ? "cut off" : "cut off or damaged (" + detail + ")";
    return new BadFileException(
        "the " + format + " data is " + state + "; land the file again", cause);
  }

  @Override
  public int read(byte[] target, int offset, int length) {
    try {
      int count = length == 0 ? 0 : in.read(target, offset, length);
      expansion.add(Math.max(count, 0));
      return count;
    } catch (IOException e) {
      throw damaged(format, e);
    }
  }
}
