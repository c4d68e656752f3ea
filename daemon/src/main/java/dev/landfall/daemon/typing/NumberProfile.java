package dev.landfall.daemon.typing;

import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Watches the numbers in one column of text. Those with a point or a comma are tallied under each
 * decimal mark, since only the whole file settles which it is.
 */
final class NumberProfile {
  private final Numeral number = new Numeral();
  private final Tally common;
  private final Map<Mark, Tally> byMark = new EnumMap<>(Mark.class);
  private long pointVotes;
  private long commaVotes;

  /** Values as {@code 1.234.567}, which may also be versions. */
  private long dotted;

  /** Values as {@code 1.234}. */
  private long either;

  /** Numbers that need no mark go to this tally. */
  NumberProfile(Tally common) {
    this.common = common;
  }

  /** Takes in the text if it is a bare number under some mark. */
  boolean add(byte[] bytes, int start, int end) {
    return bytes[start] <= '9' && add(bytes, start, end, null);
  }

  /** Takes in the text if it is an amount. */
  boolean addAmount(byte[] bytes, int start, int end) {
    Amount amount = Amount.of(bytes, start, end);
    return amount != null && add(amount.figure(), 0, amount.figure().length, amount);
  }

  /**
   * The mark that the values show: null if none does, and unknown if both are common and some
   * values could have either.
   *
   * @param dotsGroup whether {@code 1.234.567} alone is taken for a number
   * @param commasPart whether commas part the fields, so that the one in {@code $1,234} groups
   */
  @Nullable Mark mark(boolean dotsGroup, boolean commasPart) {
    long comma = commaVotes + (dotsGroup || either + common.numbers + commaVotes > 0 ? dotted : 0);
    if (pointVotes + comma == 0) {
      return commasPart
              && either > 0
              && (tally(Mark.POINT).traits & Seen.MONEY) != 0
              && tally(Mark.PLAIN).numbers == 0
          ? Mark.POINT
          : null;
    }
    if (either > 0 && !Counts.areStrays(Math.min(pointVotes, comma), pointVotes + comma)) {
      return Mark.UNKNOWN;
    }
    return comma > pointVotes ? Mark.COMMA : Mark.POINT;
  }

  /** What the numbers that need a mark show under this one. */
  Seen seen(Mark mark) {
    Tally marked = byMark.get(mark);
    return marked == null ? Seen.NOTHING : marked.seen();
  }

  private boolean add(byte[] bytes, int start, int end, @Nullable Amount amount) {
    if (hasMark(bytes, start, end) && (amount == null || !amount.hasOwnMark())) {
      return addMarked(bytes, start, end, amount);
    }
    boolean good = number.scan(bytes, start, end, Mark.PLAIN);
    if (good) {
      common.addText(number, amount);
    }
    return good;
  }

  private static boolean hasMark(byte[] bytes, int start, int end) {
    for (int i = start; i < end; i++) {
      if (bytes[i] == '.' || bytes[i] == ',') {
        return true;
      }
    }
    return false;
  }

  private boolean addMarked(byte[] bytes, int start, int end, @Nullable Amount amount) {
    boolean plain = number.scan(bytes, start, end, Mark.PLAIN);
    boolean point = plain || number.scan(bytes, start, end, Mark.POINT);
    if (plain) {
      tally(Mark.PLAIN).addText(number, amount);
    }
    if (point) {
      tally(Mark.POINT).addText(number, amount);
    }
    boolean comma = number.scan(bytes, start, end, Mark.COMMA);
    if (!point && !comma) {
      return false;
    }
    boolean address = comma && number.isDoubtful();
    boolean likeVersion = !point && amount == null && Placeholders.isVersion(bytes, start, end);
    long unread = likeVersion ? Seen.VERSION : Seen.MARK_IN_DOUBT;
    if (comma) {
      tally(Mark.COMMA).addText(number, amount);
    } else {
      addWord(Mark.COMMA, 0);
    }
    if (!point) {
      addWord(Mark.POINT, likeVersion ? Seen.VERSION : 0);
    }
    if (!plain) {
      addWord(Mark.PLAIN, unread);
    }
    addWord(Mark.UNKNOWN, unread);
    if (point && comma) {
      either++;
    } else if (point) {
      pointVotes++;
    } else if (!likeVersion) {
      commaVotes++;
    } else if (!address) {
      dotted++;
    }
    return true;
  }

  private void addWord(Mark mark, long traits) {
    Tally tally = tally(mark);
    tally.words++;
    tally.traits |= traits;
  }

  private Tally tally(Mark mark) {
    return byMark.computeIfAbsent(mark, unused -> new Tally());
  }
}
