package dev.landfall.catalog.parquet;

import dev.landfall.catalog.rows.RowBatch;
import java.io.Closeable;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/** Writes one Parquet data file of a table. Not thread-safe. */
public interface DataFileWriter extends Closeable {
  /**
   * Starts a file. Codec, page and row group sizes, metrics modes and bloom filters come from the
   * table's {@code properties}.
   *
   * @param schema the columns of every batch, in order; it may end in row lineage columns
   */
  static DataFileWriter open(
      OutputFile file,
      Schema schema,
      PartitionSpec spec,
      @Nullable StructLike partition,
      Map<String, String> properties) {
    WriteSettings settings = new WriteSettings(properties);
    return PageFileWriter.suits(schema) && settings.suitsPageWriter()
        ? new PageFileWriter(file, schema, spec, partition, settings)
        : new RecordFileWriter(file, schema, spec, partition, settings);
  }

  /** Appends the rows in order. Absent cells are written as nulls. */
  void write(RowBatch rows);

  /** About how long the file would be if it ended now. */
  long length();

  /** Ends the file, durably, and describes it with its column metrics. */
  DataFile finish();

  /** Releases what is held. A file that was not finished is left for orphan removal. */
  @Override
  void close();
}
