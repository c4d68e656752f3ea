package dev.landfall.catalog.parquet;

import dev.landfall.catalog.rows.BytesColumn;
import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.DoubleColumn;
import dev.landfall.catalog.rows.LongColumn;
import java.util.Objects;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** Reads plain-encoded values into a column; past their end, {@link IndexOutOfBoundsException}. */
final class PlainDecoder {
  private final PrimitiveType type;
  private final byte[] data;
  private final int end;
  private int position;
  private int bit;

  PlainDecoder(PrimitiveType type, byte[] data, int start, int end) {
    this.type = type;
    this.data = data;
    this.position = start;
    this.end = end;
  }

  /** Whether values stored so mean the same, bit for bit, in a column of this type. */
  static boolean reads(PrimitiveType stored, Type type) {
    PrimitiveTypeName physical = stored.getPrimitiveTypeName();
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    boolean whole =
        logical == null
            || (logical instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation integer
                && integer.isSigned());
    return switch (type.typeId()) {
      case BOOLEAN -> physical == PrimitiveTypeName.BOOLEAN;
      case INTEGER -> whole && physical == PrimitiveTypeName.INT32;
      case LONG ->
          whole && (physical == PrimitiveTypeName.INT32 || physical == PrimitiveTypeName.INT64);
      case FLOAT -> physical == PrimitiveTypeName.FLOAT;
      case DOUBLE -> physical == PrimitiveTypeName.FLOAT || physical == PrimitiveTypeName.DOUBLE;
      case DATE -> logical instanceof LogicalTypeAnnotation.DateLogicalTypeAnnotation;
      case TIME ->
          logical instanceof LogicalTypeAnnotation.TimeLogicalTypeAnnotation time
              && time.getUnit() == LogicalTypeAnnotation.TimeUnit.MICROS;
      case TIMESTAMP -> isTimestamp(logical, LogicalTypeAnnotation.TimeUnit.MICROS);
      case TIMESTAMP_NANO -> isTimestamp(logical, LogicalTypeAnnotation.TimeUnit.NANOS);
      case DECIMAL -> isDecimal(stored, (Types.DecimalType) type);
      case STRING, BINARY -> physical == PrimitiveTypeName.BINARY && !isDecimal(logical);
      case UUID -> isFixed(stored, 16);
      case FIXED -> isFixed(stored, ((Types.FixedType) type).length());
      default -> false;
    };
  }

  void read(Column into, int count) {
    switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> readBooleans((LongColumn) into, count);
      case INT32, INT64 -> readWholeNumbers((LongColumn) into, count);
      case FLOAT, DOUBLE -> readFloats((DoubleColumn) into, count);
      default -> readBytes(into, count);
    }
  }

  private void readBooleans(LongColumn into, int count) {
    for (int i = 0; i < count; i++, bit++) {
      into.addLong(data[Objects.checkIndex(position + (bit >>> 3), end)] >> (bit & 7) & 1);
    }
  }

  private void readWholeNumbers(LongColumn into, int count) {
    int width = type.getPrimitiveTypeName() == PrimitiveTypeName.INT32 ? Integer.BYTES : Long.BYTES;
    for (int at = take((long) count * width); at < position; at += width) {
      into.addLong(width == Long.BYTES ? PageBuffer.longAt(data, at) : PageBuffer.intAt(data, at));
    }
  }

  private void readFloats(DoubleColumn into, int count) {
    int width = type.getPrimitiveTypeName() == PrimitiveTypeName.FLOAT ? Float.BYTES : Double.BYTES;
    for (int at = take((long) count * width); at < position; at += width) {
      into.addDouble(
          width == Double.BYTES
              ? Double.longBitsToDouble(PageBuffer.longAt(data, at))
              : Float.intBitsToFloat(PageBuffer.intAt(data, at)));
    }
  }

  private void readBytes(Column into, int count) {
    boolean sized = type.getPrimitiveTypeName() == PrimitiveTypeName.BINARY;
    boolean decimal = isDecimal(type.getLogicalTypeAnnotation());
    for (int i = 0; i < count; i++) {
      int length = sized ? PageBuffer.intAt(data, take(Integer.BYTES)) : type.getTypeLength();
      int start = take(length);
      if (decimal) {
        addDecimal(into, start);
      } else {
        ((BytesColumn) into).addBytes(data, start, length);
      }
    }
  }

  /** Drops the sign's padding, since equal decimals must have equal bytes. */
  private void addDecimal(Column into, int start) {
    while (start + 1 < position && data[start] == data[start + 1] >> 7) {
      start++;
    }
    if (into instanceof LongColumn longs) {
      Objects.checkIndex(position - start - 1, Long.BYTES);
      long value = data[start];
      for (int at = start + 1; at < position; at++) {
        value = value << 8 | (data[at] & 0xFF);
      }
      longs.addLong(value);
    } else {
      ((BytesColumn) into).addBytes(data, start, position - start);
    }
  }

  private int take(long length) {
    int start = (int) Objects.checkFromIndexSize(position, length, end);
    position += (int) length;
    return start;
  }

  private static boolean isTimestamp(
      @Nullable LogicalTypeAnnotation logical, LogicalTypeAnnotation.TimeUnit unit) {
    return logical instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation timestamp
        && timestamp.getUnit() == unit;
  }

  private static boolean isDecimal(@Nullable LogicalTypeAnnotation logical) {
    return logical instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
  }

  private static boolean isDecimal(PrimitiveType stored, Types.DecimalType type) {
    return stored.getLogicalTypeAnnotation()
            instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal
        && decimal.getScale() == type.scale()
        && decimal.getPrecision() <= type.precision()
        && (type.precision() <= LongColumn.MAX_PRECISION
            || stored.getPrimitiveTypeName() == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY);
  }

  private static boolean isFixed(PrimitiveType stored, int length) {
    return stored.getPrimitiveTypeName() == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
        && stored.getTypeLength() == length
        && !isDecimal(stored.getLogicalTypeAnnotation());
  }
}
