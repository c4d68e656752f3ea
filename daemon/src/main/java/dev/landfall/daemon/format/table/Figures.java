package dev.landfall.daemon.format.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

/** Brings a number as some locale writes it into ASCII. */
final class Figures {
  private static final int LONGEST = 64;

  private Figures() {}

  /** Whether the cell has other characters, and is short enough to be a number. */
  static boolean isForeign(byte[] bytes, int start, int end) {
    for (int at = start; at < end && end - start <= LONGEST; at++) {
      if (bytes[at] < 0) {
        return true;
      }
    }
    return false;
  }

  /** Any currency's sign becomes a dollar, and any other letter an x. */
  static byte[] ascii(byte[] bytes, int start, int end) {
    StringBuilder text = new StringBuilder();
    new String(bytes, start, end - start, UTF_8)
        .codePoints()
        .filter(c -> Character.getType(c) != Character.FORMAT)
        .forEach(c -> text.append(ascii(c)));
    return text.toString().getBytes(ISO_8859_1);
  }

  private static char ascii(int c) {
    if (c < 0x80) {
      return (char) c;
    } else if (Character.isDigit(c)) {
      return Character.forDigit(Character.digit(c, 10), 10);
    } else if (Character.getType(c) == Character.CURRENCY_SYMBOL) {
      return '$';
    } else if (Character.isSpaceChar(c) || c == '’' || c == '٬') {
      return ' ';
    }
    return c == '−' || c == '–' ? '-' : c == '٫' ? '.' : c == '٪' ? '%' : 'x';
  }
}
