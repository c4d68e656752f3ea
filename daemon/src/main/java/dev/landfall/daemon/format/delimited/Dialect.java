package dev.landfall.daemon.format.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.landfall.daemon.config.FormatConfig;
import dev.landfall.daemon.format.text.TextWindow;
import java.util.Objects;

/** The marks of delimited text, as UTF-8. One that is not in use is empty. */
final class Dialect {
  final byte[] delimiter;
  final byte[] quote;
  final byte[] escape;
  final byte[] comment;
  private final boolean trim;

  Dialect(String delimiter, FormatConfig format) {
    String quoteMark = Objects.requireNonNullElse(format.quote(), "\"");
    String escapeMark = Objects.requireNonNullElse(format.escape(), "");
    this.delimiter = delimiter.getBytes(UTF_8);
    this.quote = quoteMark.getBytes(UTF_8);
    this.escape = (escapeMark.equals(quoteMark) ? "" : escapeMark).getBytes(UTF_8);
    this.comment = Objects.requireNonNullElse(format.comment(), "").getBytes(UTF_8);
    this.trim = format.trim();
  }

  boolean trims() {
    return trim;
  }

  /** Whether the mark stands here. The line feed at a window's limit ends every comparison. */
  static boolean isAt(byte[] mark, byte[] bytes, int at) {
    for (int i = 0; i < mark.length; i++) {
      if (bytes[at + i] != mark[i]) {
        return false;
      }
    }
    return mark.length > 0;
  }

  boolean endsField(byte[] bytes, int at) {
    return TextWindow.isLineEnd(bytes[at]) || isAt(delimiter, bytes, at);
  }

  static boolean isSpace(byte value) {
    return value == ' ' || value == '\t';
  }

  int skipSpaces(byte[] bytes, int from) {
    int at = from;
    while (isSpace(bytes[at]) && !isAt(delimiter, bytes, at)) {
      at++;
    }
    return at;
  }

  /**
   * The length of what an escape mark here protects; 0 if there is none, or if it precedes an
   * ordinary character and so is text itself, as in {@code \N} or a Windows path.
   */
  int escapedLength(byte[] bytes, int at, int limit) {
    int next = at + escape.length;
    if (!isAt(escape, bytes, at) || next >= limit) {
      return 0;
    }
    if (TextWindow.isLineEnd(bytes[next])) {
      return bytes[next] == '\r' && next + 1 < limit && bytes[next + 1] == '\n' ? 2 : 1;
    }
    if (isAt(quote, bytes, next)) {
      return quote.length;
    }
    if (isAt(escape, bytes, next)) {
      return escape.length;
    }
    return isAt(delimiter, bytes, next) ? delimiter.length : 0;
  }
}
