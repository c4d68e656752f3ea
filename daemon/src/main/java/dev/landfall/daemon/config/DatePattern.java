package dev.landfall.daemon.config;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** The {@code format} of a declared column: a pattern of java.time, or a count from 1970. */
public record DatePattern(String text) {
  private static final Map<String, ChronoUnit> COUNTS =
      Map.of(
          "epoch-days", ChronoUnit.DAYS,
          "epoch-seconds", ChronoUnit.SECONDS,
          "epoch-millis", ChronoUnit.MILLIS,
          "epoch-micros", ChronoUnit.MICROS,
          "epoch-nanos", ChronoUnit.NANOS);

  /** Quoted text, or a run of one letter. */
  private static final Pattern PART = Pattern.compile("'[^']*'|([A-Za-z])\\1*");

  private static final ZonedDateTime SAMPLE =
      ZonedDateTime.of(2024, 11, 25, 22, 15, 30, 123_456_789, ZoneId.of("Europe/Berlin"));

  static DatePattern read(Setting setting, Type type) {
    boolean timeOfDay = type.typeId() == Type.TypeID.TIME;
    setting.refuseIf(
        !timeOfDay && type.typeId() != Type.TypeID.DATE && type.typeId() != Type.TypeID.TIMESTAMP,
        "only date, time, timestamp and timestamptz take a format");
    DatePattern pattern = new DatePattern(setting.text());
    if (pattern.unit() != null && !timeOfDay) {
      return pattern;
    }
    TemporalAccessor parsed;
    try {
      DateTimeFormatter formatter = pattern.formatter(2000);
      parsed = formatter.parse(formatter.format(SAMPLE));
    } catch (IllegalArgumentException | IllegalStateException | DateTimeException e) {
      throw setting.expected(
          "a java.time pattern such as dd.MM.yyyy HH:mm, or epoch-days, epoch-seconds, epoch-millis, epoch-micros or epoch-nanos");
    }
    setting.refuseIf(
        !timeOfDay && parsed.query(TemporalQueries.localDate()) == null,
        "it gives no date; the year is yyyy, the month MM and the day dd");
    setting.refuseIf(
        (timeOfDay || pattern.has("[HhKkmsSnNAaB]+"))
            && parsed.query(TemporalQueries.localTime()) == null,
        "it gives no time of day; hours are HH, or hh together with a, and mm are minutes");
    return pattern;
  }

  /** What is counted from 1970; null for a pattern. */
  public @Nullable ChronoUnit unit() {
    return COUNTS.get(text);
  }

  public boolean hasTwoDigitYear() {
    return has("yy|uu");
  }

  /** A strict parser, with English names in any case. A month without a day is its first. */
  public DateTimeFormatter formatter(int firstYear) {
    DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
    int done = 0;
    for (Matcher part = PART.matcher(text); part.find(); ) {
      if (part.group().matches("yy|uu")) {
        builder
            .appendPattern(text.substring(done, part.start()))
            .appendValueReduced(ChronoField.YEAR, 2, 2, firstYear);
        done = part.end();
      }
    }
    builder.appendPattern(text.substring(done));
    if (has("y+")) {
      builder.parseDefaulting(ChronoField.ERA, 1);
    }
    if (has("[ML]+") && !has("[dDEecFW]+")) {
      builder.parseDefaulting(ChronoField.DAY_OF_MONTH, 1);
    }
    // British weeks are those of ISO 8601, but only American English has "Sep".
    return builder
        .toFormatter(Locale.forLanguageTag("en-US-u-rg-gbzzzz"))
        .withResolverStyle(ResolverStyle.STRICT);
  }

  private boolean has(String letters) {
    return PART.matcher(text).results().anyMatch(part -> part.group().matches(letters));
  }
}
