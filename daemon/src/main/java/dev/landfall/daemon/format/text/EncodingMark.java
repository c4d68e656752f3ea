package dev.landfall.daemon.format.text;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** A byte order mark: the encoding that it names, and its length. */
public record EncodingMark(Charset charset, int length) {
  /** Null if these first bytes of a text have none. */
  public static @Nullable EncodingMark of(byte[] head) {
    if (startsWith(head, 0xef, 0xbb, 0xbf)) {
      return new EncodingMark(UTF_8, 3);
    }
    if (startsWith(head, 0xff, 0xfe, 0, 0)) {
      return new EncodingMark(Charset.forName("UTF-32LE"), 4);
    }
    if (startsWith(head, 0, 0, 0xfe, 0xff)) {
      return new EncodingMark(Charset.forName("UTF-32BE"), 4);
    }
    if (startsWith(head, 0xff, 0xfe)) {
      return new EncodingMark(UTF_16LE, 2);
    }
    if (startsWith(head, 0xfe, 0xff)) {
      return new EncodingMark(UTF_16BE, 2);
    }
    return null;
  }

  public static boolean startsWith(byte[] head, int... prefix) {
    for (int i = 0; i < prefix.length; i++) {
      if (i == head.length || (head[i] & 0xff) != prefix[i]) {
        return false;
      }
    }
    return true;
  }
}
