package dev.landfall.daemon.typing;

import dev.landfall.daemon.config.FormatConfig;
import java.time.Year;
import java.time.ZoneOffset;

/** Gives a year of two digits its century. */
final class Century {
  /** As in POSIX. */
  private static final int USUAL_FIRST_YEAR = 1969;

  /** A year this far ahead is as likely a birth in the last century. */
  private static final int DECADES = 20;

  private final int firstYear;
  private final int firstInDoubt;

  Century(FormatConfig format) {
    Integer configured = format.firstYear();
    firstYear = configured == null ? USUAL_FIRST_YEAR : configured;
    firstInDoubt =
        configured == null ? Year.now(ZoneOffset.UTC).getValue() + DECADES : Integer.MAX_VALUE;
  }

  int firstYear() {
    return firstYear;
  }

  int year(int twoDigits) {
    return firstYear + Math.floorMod(twoDigits - firstYear, 100);
  }

  boolean isInDoubt(int year) {
    return year >= firstInDoubt;
  }
}
