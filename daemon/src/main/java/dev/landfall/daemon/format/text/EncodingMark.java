package dev.landfall.daemon.format.text;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/**
 * What the first bytes of a text say of its encoding.
 *
 * @param length that of the byte order mark, if any
 */
public record EncodingMark(Charset charset, int length) {
  /** Null for text that is ASCII as far as its structure goes. */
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
    if (isUtf16(head, 0)) {
      return new EncodingMark(UTF_16LE, 0);
    }
    return isUtf16(head, 1) ? new EncodingMark(UTF_16BE, 0) : null;
  }

  public static boolean startsWith(byte[] head, int... prefix) {
    for (int i = 0; i < prefix.length; i++) {
      if (i == head.length || (head[i] & 0xff) != prefix[i]) {
        return false;
      }
    }
    return true;
  }

  /**
   * In any script, line ends and separators have a zero for their high byte. Single bytes with a
   * stray NUL have most of their line ends without one.
   */
  private static boolean isUtf16(byte[] head, int lowByte) {
    int narrow = 0;
    int lineEnds = 0;
    int strayLineEnds = 0;
    for (int at = 0; at + 1 < head.length; at += 2) {
      byte low = head[at + lowByte];
      byte high = head[at + 1 - lowByte];
      boolean lineEnd = TextWindow.isLineEnd(low);
      if (high != 0) {
        strayLineEnds += lineEnd || TextWindow.isLineEnd(high) ? 1 : 0;
      } else if (low >= 0 && low < ' ' && !lineEnd && low != '\t') {
        return false;
      } else {
        narrow++;
        lineEnds += lineEnd ? 1 : 0;
      }
    }
    return narrow * 4 > head.length || (lineEnds > strayLineEnds && narrow > lineEnds);
  }
}
