package dev.landfall.catalog.parquet;

import dev.landfall.catalog.rows.Column;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.iceberg.types.Types;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.SizeStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;

/** Cuts one column of one row group into pages, and gives each its levels and statistics. */
@SuppressWarnings("deprecation") // Pages of version 1 name their encodings the old way.
final class ChunkWriter {
  private final PrimitiveType type;
  private final boolean optional;
  private final WriteSettings settings;
  private final ColumnChunkPageWriteStore store;
  private final PageWriter pages;
  private final ColumnMetrics tally;
  private final ValueEncoder values;
  private final BitSet nulls = new BitSet();
  private int rows;
  private long endedPlainBytes;

  ChunkWriter(
      Types.NestedField field, PrimitiveType type, WriteSettings settings, ColumnMetrics tally) {
    this.type = type;
    this.settings = settings;
    // A store to itself, so that each column can have its own compression level.
    MessageType alone = new MessageType("column", type);
    store =
        new ColumnChunkPageWriteStore(
            settings.compressor(field),
            alone,
            HeapByteBufferAllocator.getInstance(),
            ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH,
            true);
    pages = store.getPageWriter(alone.getColumns().get(0));
    this.tally = tally;
    optional = field.isOptional();
    values =
        switch (type.getPrimitiveTypeName()) {
          case BINARY -> new BytesEncoder(settings.dictionaryBytes(field));
          case FIXED_LEN_BYTE_ARRAY -> new FixedEncoder(field, type.getTypeLength(), tally);
          default ->
              new NumberEncoder(
                  field, type.getPrimitiveTypeName(), settings.dictionaryBytes(field), tally);
        };
  }

  void write(Column column, int from, int to) throws IOException {
    while (from < to) {
      int most = from + Math.min(to - from, settings.pageRows - rows);
      int end = values.fitting(column, from, most, settings.pageBytes - values.plainBytes());
      if (column.hasNulls()) {
        addWithNulls(column, from, end);
      } else {
        values.add(column, from, end);
      }
      rows += end - from;
      from = end;
      if (rows == settings.pageRows || values.plainBytes() >= settings.pageBytes) {
        endPage();
      }
    }
  }

  /** The bytes of the pages that are done. */
  long compressedBytes() {
    return pages.getMemSize();
  }

  /** The plain size of the page that is not. */
  long openBytes() {
    return values.plainBytes();
  }

  long memory() {
    return pages.getMemSize() + values.memory();
  }

  /** Takes the open page to shrink as those before did, or else to half, like the dictionary. */
  long estimatedLength() {
    double ratio = endedPlainBytes == 0 ? 0.5 : (double) compressedBytes() / endedPlainBytes;
    return compressedBytes() + (long) (ratio * openBytes()) + values.dictionaryBytes() / 2;
  }

  void endPage() throws IOException {
    if (rows == 0) {
      return;
    }
    int nullCount = nulls.cardinality();
    Statistics<?> statistics = Statistics.createStats(type);
    statistics.incrementNumNulls(nullCount);
    long unencoded = values.plainBytes() - 4L * (rows - nullCount);
    endedPlainBytes += values.plainBytes();
    try (PageScratch scratch = PageScratch.borrow()) {
      PageBuffer page = scratch.emptyPage();
      if (optional) {
        writeLevels(scratch, page);
      }
      boolean asIds = values.endPage(scratch, page, statistics);
      if (tally instanceof UuidMetrics uuids && uuids.ordersDiffer()) {
        // Empty statistics on one page take away those of the chunk, and its column index.
        statistics = Statistics.getBuilderForReading(type).build();
      }
      pages.writePage(
          content(page),
          rows,
          rows,
          statistics,
          new SizeStatistics(
              type,
              type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BINARY ? unencoded : 0,
              List.of(),
              List.of()),
          null,
          Encoding.BIT_PACKED,
          optional ? Encoding.RLE : Encoding.BIT_PACKED,
          asIds ? Encoding.PLAIN_DICTIONARY : Encoding.PLAIN);
    }
    nulls.clear();
    rows = 0;
  }

  void flushTo(ParquetFileWriter file) throws IOException {
    endPage();
    try (PageScratch scratch = PageScratch.borrow()) {
      PageBuffer page = scratch.emptyPage();
      int entries = values.writeDictionary(page);
      if (entries > 0) {
        // The store keeps what the compressor returns, which without a codec is this very buffer.
        BytesInput copy = BytesInput.from(Arrays.copyOf(page.array(), page.size()));
        pages.writeDictionaryPage(new DictionaryPage(copy, entries, Encoding.PLAIN_DICTIONARY));
      }
    }
    store.flushToFileWriter(file);
  }

  private void addWithNulls(Column column, int from, int to) {
    int start = from;
    for (int row = from; row <= to; row++) {
      if (row == to || column.isNull(row)) {
        if (row > start) {
          values.add(column, start, row);
        }
        if (row < to) {
          nulls.set(rows + row - from);
        }
        start = row + 1;
      }
    }
  }

  private void writeLevels(PageScratch scratch, PageBuffer page) {
    int start = page.extend(Integer.BYTES);
    if (nulls.isEmpty()) {
      HybridEncoder.repeat(1, rows, 1, page);
    } else {
      int[] levels = scratch.ints(rows);
      Arrays.fill(levels, 0, rows, 1);
      for (int row = nulls.nextSetBit(0); row >= 0; row = nulls.nextSetBit(row + 1)) {
        levels[row] = 0;
      }
      HybridEncoder.write(levels, rows, 1, page);
    }
    PageBuffer.setInt(page.array(), start, page.size() - start - Integer.BYTES);
  }

  private static BytesInput content(PageBuffer page) {
    return BytesInput.from(ByteBuffer.wrap(page.array(), 0, page.size()));
  }
}
