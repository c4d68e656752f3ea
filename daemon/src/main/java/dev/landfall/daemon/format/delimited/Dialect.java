package dev.landfall.daemon.format.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.landfall.daemon.config.FormatConfig;
import dev.landfall.daemon.format.text.TextWindow;
import java.util.Objects;

/** The marks of delimited text, as UTF-8. One that is not in use is empty. */
final class Dialect {
  final String delimiterText;
  final byte[] delimiter;
  final byte[] opening;

  /** The one that closes a field, and is doubled inside it. */
  final byte[] quote;

  final byte[] escape;
  final byte[] comment;
  final boolean sequences;

  /** Whether what keeps a spreadsheet from taking a code for a number is taken off. */
  final boolean unguards;

  private final boolean trim;

  /** The quotes are none, one for both ends of a field, or one for each. */
  Dialect(String delimiter, String quotes, FormatConfig format, boolean verbatim) {
    String closing = quotes.substring(quotes.length() / 2);
    String escapeMark = Objects.requireNonNullElse(format.escape(), "");
    this.delimiterText = delimiter;
    this.delimiter = delimiter.getBytes(UTF_8);
    this.opening = quotes.substring(0, closing.length()).getBytes(UTF_8);
    this.quote = closing.getBytes(UTF_8);
    this.escape = (escapeMark.equals(closing) ? "" : escapeMark).getBytes(UTF_8);
    this.comment = Objects.requireNonNullElse(format.comment(), "").getBytes(UTF_8);
    this.sequences = format.escapeSequences() && escape.length > 0;
    this.unguards = !verbatim && !sequences && !quotes.isEmpty();
    this.trim = format.trim() && !verbatim;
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
   * The length of what an escape mark here protects; 0 if there is none, or if without sequences it
   * precedes an ordinary character and so is text itself, as in {@code \N} or a Windows path.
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
    return isAt(delimiter, bytes, next) ? delimiter.length : sequences ? 1 : 0;
  }
}
