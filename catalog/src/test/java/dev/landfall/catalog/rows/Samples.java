package dev.landfall.catalog.rows;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Values of a primitive type, in rising order, with its extremes. */
record Samples(Type type, List<Object> values) {
  static List<Samples> all() {
    return List.of(
        of("boolean", false, true),
        of("int", Integer.MIN_VALUE, -1, 0, 255, 256, Integer.MAX_VALUE),
        of("long", Long.MIN_VALUE, -1L, 0L, 32767L, 32768L, 1L << 31, Long.MAX_VALUE),
        of(
            "float",
            Float.NEGATIVE_INFINITY,
            -1.1f,
            0f,
            Float.MIN_VALUE,
            Float.MAX_VALUE,
            Float.NaN),
        of(
            "double",
            Double.NEGATIVE_INFINITY,
            -2.5,
            -Double.MIN_VALUE,
            0.0,
            0.1,
            1e300,
            Double.POSITIVE_INFINITY,
            Double.NaN),
        parsed(
            "decimal(18,2)",
            BigDecimal::new,
            "-9999999999999999.99",
            "-0.01",
            "0.00",
            "1.28",
            "9999999999999999.99"),
        parsed(
            "decimal(38,0)",
            BigDecimal::new,
            "-" + "9".repeat(38),
            "-129",
            "-128",
            "-1",
            "0",
            "127",
            "128",
            "9".repeat(38)),
        parsed("date", LocalDate::parse, "0001-01-01", "1969-12-31", "1970-01-01", "9999-12-31"),
        parsed("time", LocalTime::parse, "00:00", "00:00:00.000001", "23:59:59.999999"),
        parsed(
            "timestamp",
            LocalDateTime::parse,
            "0001-01-01T00:00",
            "1969-12-31T23:59:59.999999",
            "2025-01-01T00:00"),
        parsed(
            "timestamptz",
            OffsetDateTime::parse,
            "1969-12-31T23:59:59.999999Z",
            "1970-01-01T00:00Z",
            "9999-01-01T00:00Z"),
        parsed(
            "timestamp_ns",
            LocalDateTime::parse,
            "1969-12-31T23:59:59.999999999",
            "2025-01-01T00:00:00.000000001"),
        of("string", "", "\0", "\0\0", "\0\1", "\1", "a", "a\0", "ab", "é", "\uFFFD", "😀"),
        of("uuid", new UUID(0, 0), new UUID(0, -1), new UUID(1, 0), new UUID(-1, 0)),
        of("fixed[2]", new byte[] {0, 0}, new byte[] {0, 1}, new byte[] {1, 0}, new byte[] {-1, 0}),
        parsed(
            "binary",
            hex -> ByteBuffer.wrap(HexFormat.of().parseHex(hex)),
            "",
            "00",
            "0000",
            "00ff",
            "01",
            "ff"));
  }

  private static Samples of(String type, Object... values) {
    return new Samples(Types.fromPrimitiveString(type), List.of(values));
  }

  private static Samples parsed(String type, Function<String, Object> parser, String... texts) {
    return of(type, Arrays.stream(texts).map(parser).toArray());
  }

  /** The value at this rank, where 0 is null. */
  Object ranked(int rank) {
    return rank == 0 ? null : values.get(rank - 1);
  }

  int randomRank(Random random) {
    return random.nextInt(values.size() + 1);
  }
}
