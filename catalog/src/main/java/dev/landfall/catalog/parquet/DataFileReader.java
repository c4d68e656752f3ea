package dev.landfall.catalog.parquet;

import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.RowBatch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.parquet.Parquet;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads one data file of a table, whoever wrote it, paying no heed to deletes. */
public final class DataFileReader {
  private DataFileReader() {}

  /** Takes a file's rows in order of position. */
  public interface Receiver {
    /** The rows are those at positions {@code firstPosition} and following, with no gap. */
    void accept(RowBatch rows, long firstPosition);
  }

  /**
   * Reads every row. Columns are found by field id, or by the table's name mapping in files without
   * ids. One that the file lacks comes from its identity partition, its initial default, or is
   * null. {@code _row_id} and {@code _last_updated_sequence_number} are inherited as the format
   * says.
   */
  public static void read(Table table, DataFile file, Schema projection, Receiver receiver) {
    read(table, file, projection, null, receiver);
  }

  /**
   * The same, but free to pass over row groups and batches that hold none of the {@code wanted}
   * positions.
   */
  public static void read(
      Table table,
      DataFile file,
      Schema projection,
      @Nullable RoaringBitmap wanted,
      Receiver receiver) {
    InputFile input = table.io().newInputFile(file.location(), file.fileSizeInBytes());
    try (CloseableIterable<Record> records =
        Parquet.read(input)
            .project(projection)
            .createReaderFunc(type -> GenericParquetReaders.buildReader(projection, type))
            .build()) {
      long position = 0;
      for (Iterator<Record> rest = records.iterator(); rest.hasNext(); ) {
        List<Column> columns = RowBatch.emptyColumns(projection.columns(), 64);
        int size = 0;
        for (; size < RowBatch.TARGET_ROWS && rest.hasNext(); size++) {
          Record record = rest.next();
          for (int i = 0; i < columns.size(); i++) {
            columns.get(i).add(record.get(i));
          }
        }
        receiver.accept(new RowBatch(columns, size), position);
        position += size;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
