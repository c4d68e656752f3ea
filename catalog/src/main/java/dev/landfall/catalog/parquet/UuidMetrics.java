package dev.landfall.catalog.parquet;

import java.util.stream.Stream;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.types.Types;

/**
 * Finds out whether a file's UUIDs can be given bounds. The format orders them as unsigned bytes,
 * but Iceberg's Java filters compare them as two signed longs, and skip rows that they should keep
 * where the orders differ. They agree on time-ordered UUIDs; bounds on random ones prune nothing.
 */
final class UuidMetrics implements ColumnMetrics {
  private final Types.NestedField field;

  /** One bit for each of the four pairs of signs that the two halves can have. */
  private int signs;

  private long values;

  UuidMetrics(Types.NestedField field) {
    this.field = field;
  }

  void addPage(PageBuffer plain) {
    byte[] bytes = plain.array();
    for (int at = 0; at < plain.size(); at += 16) {
      signs |= 1 << ((bytes[at] >> 7 & 2) | (bytes[at + 8] >> 7 & 1));
      values++;
    }
  }

  boolean ordersDiffer() {
    return Integer.bitCount(signs) > 1;
  }

  @Override
  public Stream<FieldMetrics<?>> metrics(long rows) {
    return ordersDiffer()
        ? Stream.of(new FieldMetrics<>(field.fieldId(), rows, rows - values))
        : Stream.empty();
  }
}
