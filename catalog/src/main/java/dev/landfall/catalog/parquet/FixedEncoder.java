package dev.landfall.catalog.parquet;

import dev.landfall.catalog.rows.BytesColumn;
import dev.landfall.catalog.rows.Column;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.iceberg.types.Types;
import org.apache.parquet.column.statistics.Statistics;

/**
 * Encodes UUIDs, fixed and wide decimals. They are always plain, as parquet-java has them in pages
 * of version 1.
 */
final class FixedEncoder implements ValueEncoder {
  private final Types.NestedField field;
  private final int width;
  private final ColumnMetrics tally;
  private final PageBuffer plain = new PageBuffer();

  FixedEncoder(Types.NestedField field, int width, ColumnMetrics tally) {
    this.tally = tally;
    this.field = field;
    this.width = width;
  }

  @Override
  public int fitting(Column column, int from, int to, long bytes) {
    return (int) Math.min(to, from + 1 + bytes / width);
  }

  @Override
  public void add(Column column, int from, int to) {
    BytesColumn cells = (BytesColumn) column;
    boolean decimal = field.type() instanceof Types.DecimalType;
    for (int row = from; row < to; row++) {
      int length = cells.length(row);
      if (length != width) {
        if (!decimal || length > width || length == 0) {
          throw SchemaCheck.conversionError(field);
        }
        int start = plain.extend(width - length);
        Arrays.fill(
            plain.array(), start, plain.size(), (byte) (cells.data()[cells.start(row)] >> 7));
      }
      plain.add(cells.data(), cells.start(row), length);
    }
  }

  @Override
  public long plainBytes() {
    return plain.size();
  }

  @Override
  public long memory() {
    return plain.size();
  }

  @Override
  public boolean endPage(PageScratch scratch, PageBuffer out, Statistics<?> bounds) {
    BytesBounds page = new BytesBounds(plain.array(), field.type() instanceof Types.DecimalType);
    for (int position = 0; position < plain.size(); position += width) {
      page.include(position, width);
    }
    page.addTo(bounds);
    if (field.type() instanceof Types.DecimalType decimal
        && bounds.hasNonNullValue()
        && Math.max(digits(bounds.getMinBytes()), digits(bounds.getMaxBytes()))
            > decimal.precision()) {
      throw SchemaCheck.conversionError(field);
    }
    if (tally instanceof UuidMetrics uuids) {
      uuids.addPage(plain);
    }
    out.add(plain.array(), 0, plain.size());
    plain.truncate(0);
    return false;
  }

  @Override
  public int writeDictionary(PageBuffer out) {
    return 0;
  }

  @Override
  public long dictionaryBytes() {
    return 0;
  }

  private static int digits(byte[] unscaled) {
    return new BigDecimal(new BigInteger(unscaled)).precision();
  }
}
