package dev.landfall.daemon.typing;

/** A place in the bytes of one value, and the steps over the parts of which dates are made. */
abstract class DateCursor {
  private static final String[] ORDINALS = {"st", "nd", "rd", "th"};

  byte[] bytes = {};
  int at;
  int end;

  /** The number of digits in the last {@link #number}. */
  int width;

  /** The number, from 1, of the name that stands here in full or shortened; else -1. */
  final int word(String[] names) {
    int to = at;
    while (isLetter(to)) {
      to++;
    }
    for (int i = 0; i < names.length; i++) {
      int length = to - at;
      boolean same = length == 3 || length == names[i].length() || (length == 4 && i == 8);
      for (int n = 0; same && n < length; n++) {
        same = (bytes[at + n] | 32) == names[i].charAt(n);
      }
      if (same) {
        at = to;
        return i + 1;
      }
    }
    return -1;
  }

  final void ordinal() {
    if (at + 2 < end && !isLetter(at + 2) && Keywords.isAny(bytes, at, at + 2, ORDINALS)) {
      at += 2;
    }
  }

  final boolean gap() {
    boolean marked = skip('-') || skip('/') || skip('.') || skip(',');
    return spaces() || marked;
  }

  final boolean spaces() {
    int from = at;
    while (at < end && bytes[at] == ' ') {
      at++;
    }
    return at > from;
  }

  final boolean skip(char c) {
    if (at < end && bytes[at] == c) {
      at++;
      return true;
    }
    return false;
  }

  final int number(int maxWidth) {
    int value = 0;
    int from = at;
    while (at - from < maxWidth && isDigit(at)) {
      value = value * 10 + bytes[at++] - '0';
    }
    width = at - from;
    return value;
  }

  final int twoDigits() {
    if (at + 2 > end) {
      return -1;
    }
    at += 2;
    return pair(at - 2);
  }

  final int pair(int from) {
    int tens = bytes[from] - '0';
    int ones = bytes[from + 1] - '0';
    return (tens | ones | (9 - tens) | (9 - ones)) < 0 ? -1 : tens * 10 + ones;
  }

  final boolean isDigit(int position) {
    return position < end && bytes[position] >= '0' && bytes[position] <= '9';
  }

  final boolean isLetter(int position) {
    return position < end && (bytes[position] | 32) >= 'a' && (bytes[position] | 32) <= 'z';
  }
}
