package dev.landfall.daemon.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Delivers valid UTF-8 in one pass. ASCII reads the same either way, so the choice between UTF-8
 * and Windows-1252 waits for the first other byte, however far down it is.
 */
final class TextDecoder {
  /** The least room that a read needs. */
  static final int MIN_READ = 4;

  private final InputStream in;
  private final boolean declared;
  private @Nullable Transcoder transcoder;
  private @Nullable EncodingException fault;
  private boolean sawUtf8;
  private boolean guessed;

  TextDecoder(InputStream in, @Nullable Charset charset) {
    this.in = in;
    this.declared = charset != null;
    if (charset != null && !charset.equals(UTF_8)) {
      transcoder = new Transcoder(in, charset, false);
    }
  }

  boolean guessedWindows1252() {
    return guessed;
  }

  /** Reads whole characters, perhaps none; -1 at the end. */
  int read(byte[] target, int offset, int length) throws IOException, EncodingException {
    if (fault != null) {
      throw fault;
    }
    if (transcoder != null) {
      return transcoder.read(target, offset, length);
    }
    int end = offset + in.readNBytes(target, offset, length - (MIN_READ - 1));
    if (end == offset) {
      return -1;
    }
    end += in.readNBytes(target, end, Utf8.missing(target, offset, end));
    return accept(target, offset, end) - offset;
  }

  private int accept(byte[] bytes, int from, int to) {
    int ascii = Words.skipAscii(bytes, from, to);
    int valid = Utf8.skipValid(bytes, ascii, to);
    if (valid == to) {
      sawUtf8 |= ascii < to;
      return to;
    }
    if (declared || sawUtf8 || Utf8.findUnmistakable(bytes, ascii, valid) < valid) {
      fault = declared ? EncodingException.invalid(UTF_8) : EncodingException.mixed();
      return valid;
    }
    InputStream rest = new ByteArrayInputStream(Arrays.copyOfRange(bytes, ascii, to));
    transcoder =
        new Transcoder(new SequenceInputStream(rest, in), Charset.forName("windows-1252"), true);
    guessed = true;
    return ascii;
  }
}
