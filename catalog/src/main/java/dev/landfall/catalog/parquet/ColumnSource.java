package dev.landfall.catalog.parquet;

import dev.landfall.catalog.rows.Column;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.parquet.ParquetValueReader;
import org.apache.iceberg.types.Types;
import org.apache.parquet.schema.MessageType;

/** The cells of one top-level field in one row group, in order. */
interface ColumnSource {
  static ColumnSource of(
      Types.NestedField field, MessageType schema, RowGroupPages pages, Map<Integer, ?> constants) {
    ParquetValueReader<Record> reader =
        GenericParquetReaders.buildReader(new Schema(field), schema, constants);
    reader.setPageSource(pages);
    return new Boxed(reader);
  }

  /** How many rows, at least one, the next {@link #read} may take. Only asked while rows remain. */
  int ready();

  /** About how many bytes each of the {@link #ready} rows will take. */
  int width();

  void read(Column into, int rows);

  void skip(long rows);

  /** Iceberg's own reader, for nested types and rare layouts. */
  record Boxed(ParquetValueReader<Record> reader) implements ColumnSource {
    /** One, since nothing tells how large a value is before it is read. */
    @Override
    public int ready() {
      return 1;
    }

    @Override
    public int width() {
      return 0;
    }

    @Override
    public void read(Column into, int rows) {
      into.add(reader.read(null).get(0));
    }

    @Override
    public void skip(long rows) {
      for (long row = 0; row < rows; row++) {
        reader.read(null);
      }
    }
  }
}
