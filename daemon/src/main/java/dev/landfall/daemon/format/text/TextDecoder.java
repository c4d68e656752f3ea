package dev.landfall.daemon.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CharsetEncoder;
import org.jspecify.annotations.Nullable;

/** Delivers valid UTF-8 through the JDK's strict decoder. All good text comes before a fault. */
final class TextDecoder {
  /** The least room that a read needs. */
  static final int MIN_READ = 4;

  private static final int CHUNK = 8192;

  /** How much UTF-8 is checked before the faster search for the end of ASCII takes over again. */
  private static final int STRETCH = 64;

  private final InputStream in;
  private final CharsetDecoder decoder;
  private final CharsetEncoder encoder = UTF_8.newEncoder();
  private final boolean inPlace;
  private final ByteBuffer bytes;
  private final CharBuffer chars;
  private @Nullable EncodingException fault;
  private boolean ended;

  TextDecoder(InputStream in, Charset charset) {
    this.in = in;
    this.decoder = charset.newDecoder();
    this.inPlace = charset.equals(UTF_8);
    this.bytes = ByteBuffer.allocate(inPlace ? 0 : CHUNK).flip();
    this.chars = CharBuffer.allocate(inPlace ? STRETCH : 2 * CHUNK).flip();
  }

  /** Reads whole characters, perhaps none; -1 at the end. */
  int read(byte[] target, int offset, int length) throws IOException, EncodingException {
    return inPlace ? check(target, offset, length) : transcode(target, offset, length);
  }

  private int check(byte[] target, int offset, int length) throws IOException, EncodingException {
    if (fault != null) {
      throw fault;
    }
    int end = offset + in.readNBytes(target, offset, length - (MIN_READ - 1));
    ByteBuffer unchecked = ByteBuffer.wrap(target);
    int at = ByteSearch.skipAscii(target, offset, end);
    while (at < end && fault == null) {
      unchecked.limit(Math.min(end, at + STRETCH)).position(at);
      boolean valid = !decoder.decode(unchecked, chars.clear(), false).isError();
      if (valid && unchecked.position() == at) {
        // The read has ended inside a character.
        valid = in.readNBytes(target, end, 1) == 1;
        end += valid ? 1 : 0;
      }
      at = ByteSearch.skipAscii(target, unchecked.position(), end);
      fault = valid ? null : new EncodingException(unchecked.limit(end), UTF_8);
    }
    return end == offset ? -1 : at - offset;
  }

  private int transcode(byte[] target, int offset, int length)
      throws IOException, EncodingException {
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
      // Half a surrogate pair, which some decoders let through.
      byte[] unit = ByteBuffer.allocate(Character.BYTES).putChar(chars.get()).array();
      throw new EncodingException(ByteBuffer.wrap(unit), decoder.charset());
    }
    return out.position() - offset;
  }

  private void decodeChunk() throws IOException {
    bytes.compact();
    int filled =
        bytes.position() + in.readNBytes(bytes.array(), bytes.position(), bytes.remaining());
    ended = filled < CHUNK;
    if (decoder.decode(bytes.position(0).limit(filled), chars.clear(), ended).isError()) {
      fault = new EncodingException(bytes, decoder.charset());
    } else if (ended) {
      decoder.flush(chars);
    }
    chars.flip();
  }
}
