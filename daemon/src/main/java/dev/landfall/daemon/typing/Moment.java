package dev.landfall.daemon.typing;

import dev.landfall.daemon.config.FormatConfig.DateOrder;
import org.jspecify.annotations.Nullable;

/** Takes a date or time apart, without allocating. One instance is used for value after value. */
final class Moment {
  static final long SECONDS_A_DAY = 86_400;
  private static final int MAX_LENGTH = 64;
  private static final String[] MONTHS = {
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december"
  };
  private static final String[] WEEKDAYS = {
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"
  };
  private static final String[] ORDINALS = {"st", "nd", "rd", "th"};
  private static final int[] DAYS_BEFORE = {
    0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365
  };
  private static final int DAYS_TO_1970 = 719_528;

  private final DateOrder dotted;
  private byte[] bytes = {};
  private int at;
  private int end;

  /** The number of digits in the last {@link #number}. */
  private int width;

  private int epochDay;
  private int second;
  private int nano;
  private int offset;
  private boolean hasTime;
  private boolean hasOffset;
  private boolean ordered;

  /** Dotted dates are day first, unless the order is configured. */
  Moment(@Nullable DateOrder configured) {
    dotted = configured == null ? DateOrder.DMY : configured;
  }

  /**
   * Whether the bytes are a date, with or without a time. With no order, a date whose reading
   * depends on one is not.
   */
  boolean scan(byte[] text, int from, int to, @Nullable DateOrder order) {
    reset(text, from, to);
    if (to - from < 6 || to - from > MAX_LENGTH || !(isoDate() || date(order))) {
      return false;
    }
    if (at == end) {
      return true;
    }
    if (!skip('T')) {
      skip(',');
      if (!spaces()) {
        return false;
      }
    }
    return time() && (at == end || zone());
  }

  /** Whether the bytes are a time of day alone. */
  boolean scanTime(byte[] text, int from, int to) {
    reset(text, from, to);
    return time() && at == end;
  }

  /** Whether the bytes are a date as {@code 20240325}. */
  boolean scanCompact(byte[] text, int from, int to) {
    reset(text, from, to);
    int digits = number(8);
    return width == 8 && at == end && day(digits / 10_000, digits / 100 % 100, digits % 100);
  }

  /** Whether the last scan, good or not, met a day and a month that could be swapped. */
  boolean dependsOnOrder() {
    return ordered;
  }

  boolean hasTime() {
    return hasTime;
  }

  boolean hasOffset() {
    return hasOffset;
  }

  boolean isMidnight() {
    return second == 0 && nano == 0;
  }

  int epochDay() {
    return epochDay;
  }

  /** Since 1970 on the value's own clock. */
  long localSeconds() {
    return epochDay * SECONDS_A_DAY + second;
  }

  int nano() {
    return nano;
  }

  int offsetSeconds() {
    return offset;
  }

  private void reset(byte[] text, int from, int to) {
    bytes = text;
    at = from;
    end = to;
    epochDay = second = nano = offset = 0;
    hasTime = hasOffset = ordered = false;
  }

  private boolean isoDate() {
    if (end - at < 10 || bytes[at + 4] != '-' || bytes[at + 7] != '-') {
      return false;
    }
    int century = pair(at);
    int year = pair(at + 2);
    if ((century | year) < 0 || !day(century * 100 + year, pair(at + 5), pair(at + 8))) {
      return false;
    }
    at += 10;
    return true;
  }

  private boolean date(@Nullable DateOrder order) {
    if (isLetter(at) && word(WEEKDAYS) > 0) {
      skip(',');
      spaces();
    }
    if (isLetter(at)) {
      return monthFirst();
    }
    int first = number(4);
    int firstWidth = width;
    if (firstWidth == 0 || firstWidth == 3 || at == end) {
      return false;
    }
    byte separator = bytes[at];
    if ((separator != '/' && separator != '.' && separator != '-') || !isDigit(at + 1)) {
      return namedMonth(first, firstWidth);
    }
    at++;
    int middle = number(2);
    int middleWidth = width;
    if (!skip((char) separator)) {
      return false;
    }
    if (firstWidth == 4) {
      // 2024.1.2 is as likely a version.
      int last = number(2);
      return (separator != '.' || middleWidth + width == 4) && day(first, middle, last);
    }
    int year = year();
    // 1.2.10 and 10-11-12 are as likely a version and a part number.
    if (width == 2 && (separator == '-' || (separator == '.' && firstWidth + middleWidth < 4))) {
      return false;
    }
    return inOrder(year, first, middle, separator == '.' ? dotted : order, separator != '.');
  }

  private boolean inOrder(
      int year, int first, int middle, @Nullable DateOrder order, boolean open) {
    ordered = open && first != middle;
    if (order == null) {
      return !ordered && day(year, first, middle);
    }
    return order == DateOrder.DMY ? day(year, middle, first) : day(year, first, middle);
  }

  private boolean monthFirst() {
    int month = word(MONTHS);
    gap();
    int day = number(2);
    ordinal();
    return gap() && day(year(), month, day);
  }

  private boolean namedMonth(int first, int firstWidth) {
    ordinal();
    gap();
    int month = word(MONTHS);
    gap();
    return firstWidth == 4 ? day(first, month, number(2)) : day(year(), month, first);
  }

  private int year() {
    int year = number(4);
    return width == 4 ? year : width != 2 ? -1 : year + (year <= 68 ? 2000 : 1900);
  }

  private boolean day(int year, int month, int day) {
    if (year < 0 || month < 1 || month > 12 || day < 1) {
      return false;
    }
    boolean leap = (year & 3) == 0 && (year % 100 != 0 || year % 400 == 0);
    if (day > DAYS_BEFORE[month] - DAYS_BEFORE[month - 1] + (leap && month == 2 ? 1 : 0)) {
      return false;
    }
    int leapDays =
        (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400 + (leap && month > 2 ? 1 : 0);
    epochDay = 365 * year + leapDays + DAYS_BEFORE[month - 1] + day - 1 - DAYS_TO_1970;
    return true;
  }

  private boolean time() {
    return isoTime() || anyTime();
  }

  /** Most times are whole seconds, at the end or before a Z. */
  private boolean isoTime() {
    int left = end - at;
    if ((left != 8 && (left != 9 || bytes[at + 8] != 'Z'))
        || bytes[at + 2] != ':'
        || bytes[at + 5] != ':'
        || !clock(pair(at), pair(at + 3), pair(at + 6))) {
      return false;
    }
    at += 8;
    return true;
  }

  private boolean anyTime() {
    int hour = number(2);
    int minute = width > 0 && skip(':') ? twoDigits() : -1;
    int seconds = 0;
    if (skip(':')) {
      seconds = twoDigits();
      if ((skip('.') || skip(',')) && !fraction()) {
        return false;
      }
    }
    if (at + 1 < end) {
      hour = halfDay(hour);
    }
    return clock(hour, minute, seconds);
  }

  private boolean clock(int hour, int minute, int seconds) {
    hasTime = true;
    second = hour * 3600 + minute * 60 + seconds;
    return (hour | minute | seconds) >= 0 && hour < 24 && minute < 60 && seconds < 60;
  }

  private boolean fraction() {
    nano = number(9);
    for (int i = width; i < 9; i++) {
      nano *= 10;
    }
    return width > 0;
  }

  private int halfDay(int hour) {
    int from = bytes[at] == ' ' ? at + 1 : at;
    boolean pm = from + 2 <= end && Words.is(bytes, from, from + 2, "pm");
    if (!pm && !(from + 2 <= end && Words.is(bytes, from, from + 2, "am"))) {
      return hour;
    }
    at = from + 2;
    return hour < 1 || hour > 12 ? -1 : hour % 12 + (pm ? 12 : 0);
  }

  private boolean zone() {
    hasOffset = true;
    spaces();
    if (skip('Z') || skip('z')) {
      return at == end;
    }
    if (at + 3 <= end
        && (Words.is(bytes, at, at + 3, "utc") || Words.is(bytes, at, at + 3, "gmt"))) {
      at += 3;
      if (at == end) {
        return true;
      }
    }
    boolean west = skip('-');
    if (!west && !skip('+')) {
      return false;
    }
    int hours = twoDigits();
    int minutes = skip(':') || at < end ? twoDigits() : 0;
    int seconds = skip(':') ? twoDigits() : 0;
    int size = hours * 3600 + minutes * 60 + seconds;
    offset = west ? -size : size;
    return at == end
        && (hours | minutes | seconds) >= 0
        && minutes < 60
        && seconds < 60
        && size <= 18 * 3600;
  }

  /** The number, from 1, of the name that stands here in full or shortened; else -1. */
  private int word(String[] names) {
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

  private void ordinal() {
    if (at + 2 < end && !isLetter(at + 2) && Words.isAny(bytes, at, at + 2, ORDINALS)) {
      at += 2;
    }
  }

  private boolean gap() {
    boolean marked = skip('-') || skip('/') || skip('.') || skip(',');
    return spaces() || marked;
  }

  private boolean spaces() {
    int from = at;
    while (at < end && bytes[at] == ' ') {
      at++;
    }
    return at > from;
  }

  private boolean skip(char c) {
    if (at < end && bytes[at] == c) {
      at++;
      return true;
    }
    return false;
  }

  private int number(int maxWidth) {
    int value = 0;
    int from = at;
    while (at - from < maxWidth && isDigit(at)) {
      value = value * 10 + bytes[at++] - '0';
    }
    width = at - from;
    return value;
  }

  private int twoDigits() {
    if (at + 2 > end) {
      return -1;
    }
    at += 2;
    return pair(at - 2);
  }

  private int pair(int from) {
    int tens = bytes[from] - '0';
    int ones = bytes[from + 1] - '0';
    return (tens | ones | (9 - tens) | (9 - ones)) < 0 ? -1 : tens * 10 + ones;
  }

  private boolean isDigit(int position) {
    return position < end && bytes[position] >= '0' && bytes[position] <= '9';
  }

  private boolean isLetter(int position) {
    return position < end && (bytes[position] | 32) >= 'a' && (bytes[position] | 32) <= 'z';
  }
}
