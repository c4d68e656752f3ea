package dev.landfall.daemon.format.text;

import java.nio.charset.Charset;

/** The next bytes are not text in the file's encoding. Whoever catches it knows the line. */
final class EncodingException extends Exception {
  private EncodingException(String reason) {
    super(reason);
  }

  static EncodingException invalid(Charset charset) {
    return new EncodingException(
        "the bytes are not valid "
            + charset.name()
            + "; correct the file, or set format.encoding to the one that it has");
  }

  static EncodingException mixed() {
    return new EncodingException(
        "the file mixes UTF-8 with bytes that are not UTF-8; save it in one encoding, or set"
            + " format.encoding if it has another throughout");
  }

  static EncodingException unknown() {
    return new EncodingException(
        "the bytes are neither UTF-8 nor Windows-1252; set format.encoding");
  }
}
