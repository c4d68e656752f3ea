package dev.landfall.daemon.format.text;

/** Tells UTF-8 from other bytes. */
final class Utf8 {
  private Utf8() {}

  /** Where the first invalid sequence starts, or {@code to}. */
  static int skipValid(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to) {
      if (bytes[at] >= 0) {
        at = Words.skipAscii(bytes, at, to);
      } else {
        int length = sequenceLength(bytes, at, to);
        if (length == 0) {
          break;
        }
        at += length;
      }
    }
    return at;
  }

  /** How many more bytes the last sequence calls for. */
  static int missing(byte[] bytes, int from, int to) {
    for (int at = to - 1; at >= Math.max(from, to - 3); at--) {
      if (!continues(bytes[at])) {
        return Math.max(0, announcedLength(bytes[at] & 0xff) - (to - at));
      }
    }
    return 0;
  }

  /**
   * Where the first sequence starts that is hardly Windows-1252, or {@code to}. Being valid is not
   * enough: so is an accent before a closing quotation mark.
   */
  static int findUnmistakable(byte[] bytes, int from, int to) {
    for (int at = Words.skipAscii(bytes, from, to);
        at < to;
        at = Words.skipAscii(bytes, at + 1, to)) {
      int length = sequenceLength(bytes, at, to);
      if (length > 0 && (isCommonLead(bytes[at] & 0xff) || wordGoesOn(bytes, at + length, to))) {
        return at;
      }
    }
    return to;
  }

  /** Western accents, punctuation and emoji. */
  private static boolean isCommonLead(int lead) {
    return lead == 0xc2 || lead == 0xc3 || lead == 0xe2 || lead == 0xf0;
  }

  private static boolean wordGoesOn(byte[] bytes, int at, int to) {
    return at < to && ((bytes[at] >= 'a' && bytes[at] <= 'z') || sequenceLength(bytes, at, to) > 0);
  }

  /** The length of the valid sequence of several bytes that starts here, else 0. */
  private static int sequenceLength(byte[] bytes, int at, int to) {
    int lead = bytes[at] & 0xff;
    int length = announcedLength(lead);
    if (length == 0 || at + length > to) {
      return 0;
    }
    for (int i = 1; i < length; i++) {
      if (!continues(bytes[at + i])) {
        return 0;
      }
    }
    int second = bytes[at + 1] & 0xff;
    boolean overlong = (lead == 0xe0 && second < 0xa0) || (lead == 0xf0 && second < 0x90);
    boolean noCharacter = (lead == 0xed && second > 0x9f) || (lead == 0xf4 && second > 0x8f);
    return overlong || noCharacter ? 0 : length;
  }

  private static int announcedLength(int lead) {
    if (lead < 0xc2 || lead > 0xf4) {
      return 0;
    }
    return lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  }

  private static boolean continues(byte value) {
    return (value & 0xc0) == 0x80;
  }
}
