package dev.landfall.daemon.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.landfall.catalog.rows.BytesColumn;
import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.DoubleColumn;
import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.catalog.rows.ValueText;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Hashes of values that mostly stay the same when a column's type widens. Null hashes to 0. */
final class CellHashes {
  private static final Hasher64 HASHER = Hashing.komihash5_0();

  private CellHashes() {}

  static long of(Column column, int row) {
    if (column.isNull(row)) {
      return 0;
    } else if (column instanceof BytesColumn bytes
        && column.type().typeId() != Type.TypeID.DECIMAL) {
      return HASHER.hashBytesToLong(bytes.data(), bytes.start(row), bytes.length(row));
    }
    return switch (column.type().typeId()) {
      case INTEGER, LONG -> ofText(Long.toString(((LongColumn) column).getLong(row)));
      case FLOAT, DOUBLE -> ofNumber(((DoubleColumn) column).getDouble(row));
      case DECIMAL -> ofNumber(((BigDecimal) requireNonNull(column.get(row))).doubleValue());
      case BOOLEAN, DATE, TIME, TIMESTAMP, TIMESTAMP_NANO ->
          HASHER.hashLongToLong(time((LongColumn) column, row));
      default -> ofNested(column.get(row));
    };
  }

  /** A date or a timestamp in microseconds. */
  static long time(LongColumn column, int row) {
    long value = column.getLong(row);
    return switch (column.type().typeId()) {
      case DATE -> TimeUnit.DAYS.toMicros(value);
      case TIMESTAMP_NANO -> Math.floorDiv(value, 1000);
      default -> value;
    };
  }

  /** The hash of some cells of a row, given that of those before. */
  static long add(long before, long cell) {
    return HASHER.hashLongLongToLong(before, cell);
  }

  private static long ofNumber(double value) {
    return value == (double) (long) value
        ? ofText(Long.toString((long) value))
        : HASHER.hashLongToLong(Double.doubleToLongBits(value));
  }

  private static long ofText(String text) {
    return HASHER.hashBytesToLong(text.getBytes(UTF_8));
  }

  /** By the values alone, since a struct may have gained fields. */
  private static long ofNested(@Nullable Object value) {
    if (value instanceof StructLike struct) {
      return IntStream.range(0, struct.size())
          .mapToLong(i -> ofNested(struct.get(i, Object.class)))
          .sum();
    } else if (value instanceof Map<?, ?> map) {
      return ofNested(map.values());
    } else if (value instanceof Collection<?> elements) {
      return elements.stream().mapToLong(CellHashes::ofNested).sum();
    } else if (value instanceof Number number) {
      return ofNumber(number.doubleValue());
    }
    return value == null ? 0 : ofText(ValueText.of(value));
  }
}
