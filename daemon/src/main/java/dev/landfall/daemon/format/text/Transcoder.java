package dev.landfall.daemon.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CoderResult;
import org.jspecify.annotations.Nullable;

/** Turns another encoding into UTF-8. All good text is delivered before a fault is raised. */
final class Transcoder {
  private static final int CHUNK = 8192;

  private final InputStream in;
  private final CharsetDecoder decoder;
  private final CharsetEncoder encoder = UTF_8.newEncoder();
  private final boolean guessed;
  private final ByteBuffer bytes = ByteBuffer.allocate(CHUNK).flip();
  private final CharBuffer chars = CharBuffer.allocate(2 * CHUNK).flip();
  private @Nullable EncodingException fault;
  private boolean ended;

  /** A guessed encoding is given up at the sight of UTF-8. */
  Transcoder(InputStream in, Charset charset, boolean guessed) {
    this.in = in;
    this.decoder = charset.newDecoder();
    this.guessed = guessed;
  }

  int read(byte[] target, int offset, int length) throws IOException, EncodingException {
    while (!chars.hasRemaining()) {
      if (fault != null) {
        throw fault;
      }
      if (ended) {
        return -1;
      }
      decodeChunk();
    }
    ByteBuffer out = ByteBuffer.wrap(target, offset, length);
    if (encoder.reset().encode(chars, out, true).isError()) {
      throw EncodingException.invalid(decoder.charset());
    }
    return out.position() - offset;
  }

  private void decodeChunk() throws IOException {
    bytes.compact();
    int filled =
        bytes.position() + in.readNBytes(bytes.array(), bytes.position(), bytes.remaining());
    ended = filled < CHUNK;
    int usable = guessed ? Utf8.findUnmistakable(bytes.array(), 0, filled) : filled;
    CoderResult result = decoder.decode(bytes.position(0).limit(usable), chars.clear(), ended);
    if (result.isError()) {
      fault = guessed ? EncodingException.unknown() : EncodingException.invalid(decoder.charset());
    } else if (usable < filled) {
      fault = EncodingException.mixed();
    } else if (ended) {
      decoder.flush(chars);
    }
    chars.flip();
  }
}
