package dev.landfall.daemon.format.binary;

import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;

/**
 * What a physical column means, from its logical type or, for older writers, its converted type. An
 * annotation that is not known here leaves the physical type.
 *
 * @param instant whether a timestamp is adjusted to UTC
 */
record ParquetAnnotation(Kind kind, TimeUnit unit, boolean instant, int precision, int scale) {
  enum Kind {
    NONE,
    NULL,
    TEXT,
    UUID,
    FLOAT16,
    INTERVAL,
    DECIMAL,
    DATE,
    TIME,
    TIMESTAMP,
    /** Of 32 or 64 bits; narrower ones fit their physical type. */
    UNSIGNED
  }

  static ParquetAnnotation of(SchemaElement element) {
    LogicalType logical = element.getLogicalType();
    // Some writers give an interval the null type beside its converted type.
    boolean usable =
        logical != null
            && logical.isSet()
            && !(logical.isSetUNKNOWN() && element.isSetConverted_type());
    ParquetAnnotation found = usable ? logical(logical) : converted(element);
    int length = element.getType_length();
    if ((found.kind == Kind.UUID && length != 16) || (found.kind == Kind.FLOAT16 && length != 2)) {
      throw new IllegalArgumentException("column " + element.getName() + " has the wrong width");
    }
    return found;
  }

  private static ParquetAnnotation logical(LogicalType type) {
    return switch (type.getSetField()) {
      case STRING, ENUM, JSON -> plain(Kind.TEXT);
      case UNKNOWN -> plain(Kind.NULL);
      case UUID -> plain(Kind.UUID);
      case FLOAT16 -> plain(Kind.FLOAT16);
      case DATE -> plain(Kind.DATE);
      case DECIMAL -> decimal(type.getDECIMAL().getPrecision(), type.getDECIMAL().getScale());
      case TIME -> timed(Kind.TIME, unit(type.getTIME().getUnit()), false);
      case TIMESTAMP ->
          timed(
              Kind.TIMESTAMP,
              unit(type.getTIMESTAMP().getUnit()),
              type.getTIMESTAMP().isIsAdjustedToUTC());
      case INTEGER ->
          plain(
              type.getINTEGER().isIsSigned() || type.getINTEGER().getBitWidth() < 32
                  ? Kind.NONE
                  : Kind.UNSIGNED);
      default -> plain(Kind.NONE);
    };
  }

  private static ParquetAnnotation converted(SchemaElement element) {
    if (!element.isSetConverted_type()) {
      return plain(Kind.NONE);
    }
    return switch (element.getConverted_type()) {
      case UTF8, ENUM, JSON -> plain(Kind.TEXT);
      case DATE -> plain(Kind.DATE);
      case INTERVAL -> plain(Kind.INTERVAL);
      case UINT_32, UINT_64 -> plain(Kind.UNSIGNED);
      case DECIMAL -> decimal(element.getPrecision(), element.getScale());
      case TIME_MILLIS -> timed(Kind.TIME, TimeUnit.MILLISECONDS, false);
      case TIME_MICROS -> timed(Kind.TIME, TimeUnit.MICROSECONDS, false);
      case TIMESTAMP_MILLIS -> timed(Kind.TIMESTAMP, TimeUnit.MILLISECONDS, true);
      case TIMESTAMP_MICROS -> timed(Kind.TIMESTAMP, TimeUnit.MICROSECONDS, true);
      default -> plain(Kind.NONE);
    };
  }

  private static TimeUnit unit(org.apache.parquet.format.TimeUnit unit) {
    return switch (unit.getSetField()) {
      case MILLIS -> TimeUnit.MILLISECONDS;
      case MICROS -> TimeUnit.MICROSECONDS;
      case NANOS -> TimeUnit.NANOSECONDS;
    };
  }

  private static ParquetAnnotation plain(Kind kind) {
    return timed(kind, TimeUnit.MICROSECONDS, false);
  }

  private static ParquetAnnotation timed(Kind kind, TimeUnit unit, boolean instant) {
    return new ParquetAnnotation(kind, unit, instant, 0, 0);
  }

  private static ParquetAnnotation decimal(int precision, int scale) {
    return new ParquetAnnotation(Kind.DECIMAL, TimeUnit.MICROSECONDS, false, precision, scale);
  }
}
