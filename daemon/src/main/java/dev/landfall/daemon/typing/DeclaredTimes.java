package dev.landfall.daemon.typing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.landfall.daemon.config.DatePattern;
import dev.landfall.daemon.config.FormatConfig;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads, into a {@link DateTimeParser}, the spellings that only a declared type explains: the
 * column's own pattern, bare digits, and counts from 1970. Each method returns null if it has read
 * the text.
 */
final class DeclaredTimes {
  private static final int MAX_LENGTH = 256;
  private static final Pattern COUNT =
      Pattern.compile("-?(?:0|[1-9]\\d{0,18})(?:\\.\\d{1,18})?(?:[eE]\\+?\\d\\d?)?");

  /** The forms of ISO 8601 that could as well be numbers or codes. */
  private static final List<DateTimeFormatter> ISO_DAYS =
      List.of(
          strict("uuuuMMdd"),
          strict("uuuuMMddHHmmss"),
          strict("uuuuMMddHHmmss.SSS"),
          strict("uuuuMMddHHmmssX"),
          strict("uuuu-DDD"),
          DateTimeFormatter.ISO_WEEK_DATE);

  private static final DateTimeFormatter MINUTES = strict("uuuuMMddHHmm");
  private static final DateTimeFormatter ISO_TIME = strict("['T']HHmmss");

  /** By its digits, the one unit in which a count lies between 1973 and 2286. */
  private static final Map<Integer, ChronoUnit> UNITS =
      Map.of(
          9, ChronoUnit.SECONDS,
          10, ChronoUnit.SECONDS,
          12, ChronoUnit.MILLIS,
          13, ChronoUnit.MILLIS,
          15, ChronoUnit.MICROS,
          16, ChronoUnit.MICROS,
          18, ChronoUnit.NANOS,
          19, ChronoUnit.NANOS);

  private final DateTimeParser moment;
  private final boolean zoned;
  private final Century century;
  private final boolean shortYears;
  private final @Nullable DateTimeFormatter formatter;

  /** The column's own, or that of the file's first count. */
  private @Nullable ChronoUnit unit;

  DeclaredTimes(
      FormatConfig format, @Nullable DatePattern pattern, boolean zoned, DateTimeParser moment) {
    this.moment = moment;
    this.zoned = zoned;
    century = new Century(format);
    unit = pattern == null ? null : pattern.unit();
    formatter = pattern == null || unit != null ? null : pattern.formatter(century.firstYear());
    shortYears = pattern != null && pattern.hasTwoDigitYear();
  }

  @Nullable ConversionError scanPattern(byte[] bytes, int start, int end, boolean timeOfDay) {
    String text = text(bytes, start, end);
    if (formatter == null) {
      return COUNT.matcher(text).matches()
          ? count(new BigDecimal(text), requireNonNull(unit))
          : ConversionError.OTHER_PATTERN;
    }
    if (!parse(text, formatter, timeOfDay)) {
      return ConversionError.OTHER_PATTERN;
    }
    return shortYears && century.isInDoubt(year()) ? ConversionError.YEAR_IN_DOUBT : null;
  }

  @Nullable ConversionError scanTime(byte[] bytes, int start, int end) {
    return parse(text(bytes, start, end), ISO_TIME, true) ? null : ConversionError.NOT_A_DATE;
  }

  @Nullable ConversionError scan(byte[] bytes, int start, int end) {
    String text = text(bytes, start, end);
    BigDecimal count = COUNT.matcher(text).matches() ? new BigDecimal(text) : null;
    ChronoUnit shown = count == null ? null : UNITS.get(count.precision() - count.scale());
    if (count == null || shown == null) {
      if (ISO_DAYS.stream().anyMatch(form -> parse(text, form, false))) {
        return null;
      }
      return count == null ? ConversionError.NOT_A_DATE : ConversionError.UNIT_IN_DOUBT;
    }
    boolean likeMinutes = text.length() == 12 && parse(text, MINUTES, false) && year() / 200 == 10;
    if (likeMinutes || (unit != null && unit != shown)) {
      return ConversionError.UNIT_IN_DOUBT;
    }
    unit = shown;
    return count(count, shown);
  }

  private @Nullable ConversionError count(BigDecimal count, ChronoUnit of) {
    BigDecimal exact = count.multiply(BigDecimal.valueOf(of.getDuration().toNanos(), 9));
    BigDecimal seconds = exact.setScale(0, RoundingMode.FLOOR);
    try {
      LocalDateTime utc =
          LocalDateTime.ofEpochSecond(
              seconds.longValueExact(),
              exact.subtract(seconds).movePointRight(9).intValue(),
              ZoneOffset.UTC);
      moment.set(utc, true, zoned && of != ChronoUnit.DAYS ? ZoneOffset.UTC : null);
      return isInRange(utc.getYear()) ? null : ConversionError.NO_SUCH_TIME;
    } catch (ArithmeticException | DateTimeException e) {
      return ConversionError.NO_SUCH_TIME;
    }
  }

  private boolean parse(String text, DateTimeFormatter form, boolean timeOfDay) {
    TemporalAccessor parsed;
    try {
      parsed = form.parse(text);
    } catch (DateTimeException e) {
      return false;
    }
    LocalDate day = timeOfDay ? LocalDate.EPOCH : parsed.query(TemporalQueries.localDate());
    LocalTime time = parsed.query(TemporalQueries.localTime());
    if (day == null || !isInRange(day.getYear()) || (timeOfDay && time == null)) {
      return false;
    }
    LocalDateTime local = day.atTime(time == null ? LocalTime.MIDNIGHT : time);
    ZoneOffset offset = parsed.query(TemporalQueries.offset());
    ZoneId zone = parsed.query(TemporalQueries.zoneId());
    if (offset == null && zone != null) {
      List<ZoneOffset> valid = zone.getRules().getValidOffsets(local);
      if (valid.isEmpty()) {
        return false;
      }
      offset = valid.get(0);
    }
    moment.set(local, time != null, offset);
    return true;
  }

  private int year() {
    return LocalDate.ofEpochDay(moment.epochDay()).getYear();
  }

  private static boolean isInRange(int year) {
    return year >= 0 && year <= 9999;
  }

  private static String text(byte[] bytes, int start, int end) {
    return end - start > MAX_LENGTH ? "" : new String(bytes, start, end - start, UTF_8);
  }

  private static DateTimeFormatter strict(String pattern) {
    return DateTimeFormatter.ofPattern(pattern, Locale.ROOT)
        .withResolverStyle(ResolverStyle.STRICT);
  }
}
