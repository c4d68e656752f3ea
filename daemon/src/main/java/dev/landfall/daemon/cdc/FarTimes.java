package dev.landfall.daemon.cdc;

import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import org.apache.iceberg.util.DateTimeUtil;

/**
 * Dates and times as Debezium writes them, PostgreSQL's infinities included. Those become the first
 * and last moments that every engine can read.
 */
final class FarTimes {
  private static final LocalDateTime FIRST = LocalDateTime.of(1, 1, 1, 0, 0);
  private static final LocalDateTime LAST = LocalDateTime.of(9999, 12, 31, 23, 59, 59, 999_999_000);

  /** No database has dates this far out, but the connector's infinities are. */
  private static final int FAR_YEARS = 290_000;

  private static final long FAR_COUNT = 9_223_372_000_000_000_000L;

  /** The connector's positive infinity, whose days have overflowed. */
  private static final LocalDate OVERFLOWED = LocalDate.of(-5_877_611, 6, 21);

  private FarTimes() {}

  static LocalDate date(LocalDate day) {
    if (Math.abs(day.getYear()) < 5_875_000) {
      return day;
    }
    return (day.getYear() > 0 || day.equals(OVERFLOWED) ? LAST : FIRST).toLocalDate();
  }

  static boolean isInfinite(BigInteger count) {
    return count.abs().compareTo(BigInteger.valueOf(FAR_COUNT)) >= 0;
  }

  /** From a count of so many nanoseconds each. */
  static LocalDateTime timestamp(String text, long nanos) {
    BigInteger count = new BigInteger(text);
    if (isInfinite(count)) {
      return count.signum() > 0 ? LAST : FIRST;
    }
    return DateTimeUtil.timestampFromMicros(
        nanos < 1000
            ? Math.floorDiv(count.longValue(), 1000 / nanos)
            : Math.multiplyExact(count.longValue(), nanos / 1000));
  }

  static boolean isInfinite(String text) {
    return text.equalsIgnoreCase("infinity") || text.equalsIgnoreCase("-infinity");
  }

  static OffsetDateTime zoned(String text) {
    return isInfinite(text)
        ? (text.startsWith("-") ? FIRST : LAST).atOffset(ZoneOffset.UTC)
        : within(OffsetDateTime.parse(text));
  }

  /** In UTC and in microseconds. */
  static OffsetDateTime within(OffsetDateTime time) {
    return Math.abs(time.getYear()) > FAR_YEARS
        ? (time.getYear() > 0 ? LAST : FIRST).atOffset(ZoneOffset.UTC)
        : time.withOffsetSameInstant(ZoneOffset.UTC).truncatedTo(ChronoUnit.MICROS);
  }
}
