package dev.landfall.catalog.rows;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * Primitive values as plain text: ISO 8601 for times, hex for bytes. The text of a value still
 * reads after its column has widened, which is why tombstones and watermarks are stored this way.
 */
public final class ValueText {
  private ValueText() {}

  public static String of(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    if (value instanceof LocalDateTime time) {
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
    }
    if (value instanceof OffsetDateTime time) {
      return time.toInstant().toString();
    }
    if (value instanceof LocalTime time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    }
    if (value instanceof ByteBuffer buffer) {
      return HexFormat.of().formatHex(ByteBuffers.toByteArray(buffer));
    }
    if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    }
    if (value instanceof Float number) {
      return Double.toString(number.doubleValue());
    }
    return value.toString();
  }

  /** The value that this text stands for in this type; null if it has no exact one. */
  public static @Nullable Object parse(Type type, String text) {
    try {
      return switch (type.typeId()) {
        case STRING -> text;
        case BOOLEAN ->
            (text.equals("true") || text.equals("false")) ? Boolean.valueOf(text) : null;
        case INTEGER -> new BigDecimal(text).intValueExact();
        case LONG -> new BigDecimal(text).longValueExact();
        case FLOAT -> Float.valueOf(text);
        case DOUBLE -> exactDouble(text);
        case DECIMAL -> exactDecimal((Types.DecimalType) type, text);
        case DATE -> LocalDate.parse(text);
        case TIME -> LocalTime.parse(text);
        case TIMESTAMP -> timestamp(text, ((Types.TimestampType) type).shouldAdjustToUTC());
        case TIMESTAMP_NANO ->
            timestamp(text, ((Types.TimestampNanoType) type).shouldAdjustToUTC());
        case UUID -> UUID.fromString(text);
        case FIXED -> HexFormat.of().parseHex(text);
        case BINARY -> ByteBuffer.wrap(HexFormat.of().parseHex(text));
        default -> null;
      };
    } catch (IllegalArgumentException | ArithmeticException | java.time.DateTimeException e) {
      return null;
    }
  }

  private static @Nullable Double exactDouble(String text) {
    double value = Double.parseDouble(text);
    boolean whole = text.chars().allMatch(c -> c == '-' || Character.isDigit(c));
    boolean rounded = whole && new BigDecimal(value).compareTo(new BigDecimal(text)) != 0;
    return rounded ? null : value;
  }

  private static @Nullable BigDecimal exactDecimal(Types.DecimalType type, String text) {
    BigDecimal value = new BigDecimal(text).setScale(type.scale(), RoundingMode.UNNECESSARY);
    return value.precision() <= type.precision() ? value : null;
  }

  private static Object timestamp(String text, boolean zoned) {
    if (!text.contains("T")) {
      LocalDateTime midnight = LocalDate.parse(text).atStartOfDay();
      return zoned ? midnight.atOffset(ZoneOffset.UTC) : midnight;
    }
    return zoned ? OffsetDateTime.parse(text) : LocalDateTime.parse(text);
  }
}
