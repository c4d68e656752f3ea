package dev.landfall.daemon.format.delimited;

/** What follows a backslash in the text of PostgreSQL's {@code COPY}, and of MySQL's exports. */
final class EscapeSequences {
  private static final String LETTERS = "bfnrtvZ";
  private static final String CONTROLS = "\b\f\n\r\t\013\032";

  private EscapeSequences() {}

  /**
   * Writes the byte for which the sequence at {@code from} stands, and gives the sequence's end.
   */
  static int decode(byte[] bytes, int from, int end, byte[] target, int out) {
    int radix = bytes[from] == 'x' ? 16 : 8;
    int first = radix == 16 ? from + 1 : from;
    int at = first;
    int value = 0;
    while (at < Math.min(end, from + 3)
        && bytes[at] > 0
        && Character.digit(bytes[at], radix) >= 0) {
      value = value * radix + Character.digit(bytes[at++], radix);
    }
    if (at > first) {
      target[out] = (byte) value;
      return at;
    }
    int letter = LETTERS.indexOf(bytes[from]);
    target[out] = letter < 0 ? bytes[from] : (byte) CONTROLS.charAt(letter);
    return from + 1;
  }
}
