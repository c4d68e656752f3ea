package dev.landfall.catalog.parquet;

import dev.landfall.catalog.rows.RowBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.iceberg.types.Types;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.schema.MessageType;

/** One row group, held in memory as compressed pages until it is full. */
final class RowGroupWriter {
  /** Past this, the open pages of a wide table end early, so that its row groups need not. */
  private static final int OPEN_PAGE_BYTES = WriteSettings.ROW_GROUP_BYTES / 2;

  private final WriteSettings settings;
  private final List<ChunkWriter> chunks = new ArrayList<>();
  private long rows;

  RowGroupWriter(
      List<Types.NestedField> fields,
      MessageType schema,
      WriteSettings settings,
      List<ColumnMetrics> tallies) {
    this.settings = settings;
    for (int i = 0; i < fields.size(); i++) {
      chunks.add(
          new ChunkWriter(
              fields.get(i), schema.getType(i).asPrimitiveType(), settings, tallies.get(i)));
    }
  }

  /** Takes as many rows from here on as are likely to fit, and gives the first one left. */
  int write(RowBatch batch, int from) throws IOException {
    long room =
        Math.min(
            OPEN_PAGE_BYTES,
            Math.max(settings.rowGroupBytes - size(), settings.rowGroupBytes / 16));
    int to = (int) Math.min(batch.size(), from + 1 + room / (1 + batch.bytes() / batch.size()));
    for (int i = 0; i < chunks.size(); i++) {
      chunks.get(i).write(batch.column(i), from, to);
    }
    rows += to - from;
    if (sum(ChunkWriter::openBytes) > OPEN_PAGE_BYTES) {
      for (ChunkWriter chunk : chunks) {
        chunk.endPage();
      }
    }
    return to;
  }

  boolean isFull() {
    return size() >= settings.rowGroupBytes
        || sum(ChunkWriter::memory)
            >= Math.max(settings.rowGroupBytes, WriteSettings.ROW_GROUP_BYTES);
  }

  long estimatedLength() {
    return sum(ChunkWriter::estimatedLength);
  }

  void flushTo(ParquetFileWriter file) throws IOException {
    file.startBlock(rows);
    for (ChunkWriter chunk : chunks) {
      chunk.flushTo(file);
    }
    file.endBlock();
  }

  /** As Iceberg's writer reckons it. */
  private long size() {
    return sum(ChunkWriter::compressedBytes) + sum(ChunkWriter::openBytes);
  }

  private long sum(ToLongFunction<ChunkWriter> measure) {
    long sum = 0;
    for (ChunkWriter chunk : chunks) {
      sum += measure.applyAsLong(chunk);
    }
    return sum;
  }
}
