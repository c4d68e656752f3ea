package dev.landfall.daemon.log;

import java.util.HexFormat;

/** Keeps a file's name or a value from starting a new line or steering the terminal. */
public final class Printable {
  private Printable() {}

  public static String of(String text) {
    StringBuilder shown = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '\n' -> shown.append("\\n");
        case '\r' -> shown.append("\\r");
        case '\t' -> shown.append("\\t");
        default -> {
          if (steers(c)) {
            shown.append("\\u").append(HexFormat.of().toHexDigits(c));
          } else {
            shown.append(c);
          }
        }
      }
    }
    return shown.toString();
  }

  /** Controls, Unicode's line separators, and the marks that reverse the text after them. */
  private static boolean steers(char c) {
    return Character.isISOControl(c)
        || (c >= 0x2028 && c <= 0x202E)
        || (c >= 0x2066 && c <= 0x2069);
  }
}
