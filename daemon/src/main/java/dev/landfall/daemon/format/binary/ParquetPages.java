package dev.landfall.daemon.format.binary;

import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/**
 * The pages of one column chunk, fetched as they are needed. The library's own file reader loads a
 * whole row group, which may be larger than the heap.
 */
final class ParquetPages implements PageReader {
  /** Early writers left the dictionary page's header out of a chunk's length. */
  private static final int SLACK_BYTES = 100;

  /** The objects that a decoded dictionary keeps for each entry. */
  private static final int ENTRY_BYTES = 32;

  private final ColumnMetaData chunk;
  private final InputStream in;
  private final AtomicLong held;
  private @Nullable PageHeader pending;
  private long pageBytes;

  /** {@code held} sums the bytes that all chunks of the row group have in memory. */
  ParquetPages(RangeReader file, ColumnMetaData chunk, int bufferBytes, AtomicLong held)
      throws IOException {
    this.chunk = chunk;
    this.held = held;
    long end = start(chunk) + chunk.getTotal_compressed_size();
    InputStream declared = file.stream(start(chunk), chunk.getTotal_compressed_size(), bufferBytes);
    long slack = Math.min(SLACK_BYTES, file.size() - end);
    in = new SequenceInputStream(declared, file.stream(end, slack, SLACK_BYTES));
  }

  static long start(ColumnMetaData chunk) {
    long dictionary = chunk.getDictionary_page_offset();
    long data = chunk.getData_page_offset();
    return dictionary > 0 && dictionary < data ? dictionary : data;
  }

  ColumnMetaData chunk() {
    return chunk;
  }

  @Override
  public long getTotalValueCount() {
    return chunk.getNum_values();
  }

  @Override
  public @Nullable DictionaryPage readDictionaryPage() {
    try {
      PageHeader header = Util.readPageHeader(in);
      if (header.getType() != PageType.DICTIONARY_PAGE) {
        pending = header;
        return null;
      }
      DictionaryPageHeader page = header.getDictionary_page_header();
      int size = header.getUncompressed_page_size();
      if (page.getNum_values() < 0 || page.getNum_values() > size) {
        throw damaged("a dictionary has more entries than bytes");
      }
      boolean boxed = chunk.getType().name().endsWith("BYTE_ARRAY");
      hold(size + (boxed ? (long) ENTRY_BYTES * page.getNum_values() : 0));
      return new DictionaryPage(
          expand(body(header), 0, size), page.getNum_values(), encoding(page.getEncoding()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public DataPage readPage() {
    try {
      while (true) {
        PageHeader header = pending == null ? Util.readPageHeader(in) : pending;
        pending = null;
        hold(header.getUncompressed_page_size() - pageBytes);
        pageBytes = header.getUncompressed_page_size();
        DataPage page = decode(header, body(header));
        if (page != null && page.getValueCount() != 0) {
          return page;
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private @Nullable DataPage decode(PageHeader header, byte[] body) throws IOException {
    int size = header.getUncompressed_page_size();
    return switch (header.getType()) {
      case DATA_PAGE -> version1(header.getData_page_header(), body, size);
      case DATA_PAGE_V2 -> version2(header.getData_page_header_v2(), body, size);
      case DICTIONARY_PAGE -> throw damaged("a dictionary comes after the first page");
      default -> null;
    };
  }

  private DataPage version1(DataPageHeader page, byte[] body, int size) throws IOException {
    return new DataPageV1(
        expand(body, 0, size),
        page.getNum_values(),
        size,
        null,
        encoding(page.getRepetition_level_encoding()),
        encoding(page.getDefinition_level_encoding()),
        encoding(page.getEncoding()));
  }

  private DataPage version2(DataPageHeaderV2 page, byte[] body, int size) throws IOException {
    int repetition = page.getRepetition_levels_byte_length();
    int levels = repetition + page.getDefinition_levels_byte_length();
    return DataPageV2.uncompressed(
        page.getNum_rows(),
        page.getNum_nulls(),
        page.getNum_values(),
        BytesInput.from(body, 0, repetition),
        BytesInput.from(body, repetition, levels - repetition),
        encoding(page.getEncoding()),
        page.isIs_compressed()
            ? expand(body, levels, size - levels)
            : BytesInput.from(body, levels, body.length - levels),
        null);
  }

  private byte[] body(PageHeader header) throws IOException {
    int length = header.getCompressed_page_size();
    if (length < 0 || length > chunk.getTotal_compressed_size()) {
      throw damaged("a page is longer than its column chunk");
    }
    LimitChecker.limitHeld(length, "a page", "write it with smaller pages");
    byte[] body = RangeReader.take(in, length);
    if (header.isSetCrc()) {
      CRC32 crc = new CRC32();
      crc.update(body);
      if ((int) crc.getValue() != header.getCrc()) {
        throw damaged("a page does not match its checksum");
      }
    }
    return body;
  }

  private BytesInput expand(byte[] body, int start, int size) throws IOException {
    return ParquetCodecs.expand(chunk.getCodec(), body, start, size);
  }

  private void hold(long bytes) {
    LimitChecker.limitHeld(
        held.addAndGet(bytes), "one page of each column", "write it with smaller pages");
  }

  private static Encoding encoding(org.apache.parquet.format.Encoding encoding) {
    return Encoding.valueOf(encoding.name());
  }

  private IOException damaged(String problem) {
    return new IOException(
        "in column " + String.join(".", chunk.getPath_in_schema()) + ", " + problem);
  }
}
