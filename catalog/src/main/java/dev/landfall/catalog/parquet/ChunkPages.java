package dev.landfall.catalog.parquet;

import dev.landfall.catalog.error.IntegrityException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Set;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/** The pages of one column chunk, checked against their checksums and decompressed one by one. */
final class ChunkPages implements PageReader {
  private final ParquetInput file;
  private final ColumnChunkMetaData chunk;
  private final InputStream bytes;
  private @Nullable PageHeader header;
  private @Nullable DictionaryPage dictionary;
  private long valuesLeft;

  ChunkPages(ParquetInput file, ColumnChunkMetaData chunk, int bufferBytes) {
    this.file = file;
    this.chunk = chunk;
    valuesLeft = chunk.getValueCount();
    bytes =
        new BufferedInputStream(
            new Range(), (int) Math.max(1, Math.min(bufferBytes, chunk.getTotalSize())));
  }

  @Override
  public long getTotalValueCount() {
    return chunk.getValueCount();
  }

  @Override
  public @Nullable DictionaryPage readDictionaryPage() {
    if (dictionary == null && valuesLeft > 0 && peek().getType() == PageType.DICTIONARY_PAGE) {
      PageHeader page = peek();
      DictionaryPageHeader details = page.getDictionary_page_header();
      dictionary =
          new DictionaryPage(
              expand(body(), 0, page), details.getNum_values(), encoding(details.getEncoding()));
    }
    return dictionary;
  }

  @Override
  public @Nullable DataPage readPage() {
    if (valuesLeft <= 0) {
      return null;
    }
    PageHeader page = peekData();
    valuesLeft -= valueCount(page);
    return page.getType() == PageType.DATA_PAGE
        ? firstVersion(page, body())
        : secondVersion(page, body());
  }

  /** Passes over whole pages, without decompressing them; gives how many values they held. */
  long skipPages(long atMost) {
    long skipped = 0;
    while (valuesLeft > 0 && skipped + valueCount(peekData()) <= atMost) {
      int count = valueCount(peek());
      body();
      skipped += count;
      valuesLeft -= count;
    }
    return skipped;
  }

  Set<Encoding> encodings() {
    return chunk.getEncodings();
  }

  IntegrityException damaged(String how) {
    return file.damaged("in column " + chunk.getPath().toDotString() + ", " + how);
  }

  private DataPage firstVersion(PageHeader page, byte[] body) {
    DataPageHeader details = page.getData_page_header();
    return new DataPageV1(
        expand(body, 0, page),
        details.getNum_values(),
        page.getUncompressed_page_size(),
        null,
        encoding(details.getRepetition_level_encoding()),
        encoding(details.getDefinition_level_encoding()),
        encoding(details.getEncoding()));
  }

  private DataPage secondVersion(PageHeader page, byte[] body) {
    DataPageHeaderV2 details = page.getData_page_header_v2();
    int repetition = details.getRepetition_levels_byte_length();
    int levels = repetition + details.getDefinition_levels_byte_length();
    return DataPageV2.uncompressed(
        details.getNum_rows(),
        details.getNum_nulls(),
        details.getNum_values(),
        BytesInput.from(body, 0, repetition),
        BytesInput.from(body, repetition, levels - repetition),
        encoding(details.getEncoding()),
        details.isIs_compressed()
            ? expand(body, levels, page)
            : BytesInput.from(body, levels, body.length - levels),
        null);
  }

  private BytesInput expand(byte[] body, int from, PageHeader page) {
    try {
      return BytesInput.from(
          file.decompressor()
              .decompress(chunk.getCodec(), body, from, page.getUncompressed_page_size() - from));
    } catch (IOException e) {
      throw damaged("a page cannot be decompressed (" + e.getMessage() + ")");
    }
  }

  private PageHeader peekData() {
    readDictionaryPage();
    while (peek().getType() != PageType.DATA_PAGE && peek().getType() != PageType.DATA_PAGE_V2) {
      body();
    }
    return peek();
  }

  private PageHeader peek() {
    if (header == null) {
      try {
        header = Util.readPageHeader(bytes);
      } catch (IOException e) {
        throw damaged("a page header cannot be parsed (" + e.getMessage() + ")");
      }
    }
    return header;
  }

  private byte[] body() {
    PageHeader page = peek();
    header = null;
    int size = page.getCompressed_page_size();
    if (size < 0 || size > chunk.getTotalSize()) {
      throw damaged("a page has an impossible length");
    }
    byte[] body = new byte[size];
    try {
      if (bytes.readNBytes(body, 0, size) < size) {
        throw damaged("a page is cut short");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (page.isSetCrc()) {
      CRC32 crc = new CRC32();
      crc.update(body);
      if ((int) crc.getValue() != page.getCrc()) {
        throw damaged("a page does not match its checksum");
      }
    }
    return body;
  }

  private static int valueCount(PageHeader page) {
    return page.getType() == PageType.DATA_PAGE
        ? page.getData_page_header().getNum_values()
        : page.getData_page_header_v2().getNum_values();
  }

  private static Encoding encoding(org.apache.parquet.format.Encoding encoding) {
    return Encoding.valueOf(encoding.name());
  }

  /** The chunk's bytes. Failures of storage are unchecked, so that none is taken for damage. */
  private final class Range extends InputStream {
    private long done;

    @Override
    public int read() {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) {
      int count = (int) Math.min(length, chunk.getTotalSize() - done);
      if (count == 0) {
        return length == 0 ? 0 : -1;
      }
      try {
        file.read(chunk.getStartingPos() + done, into, offset, count);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      done += count;
      return count;
    }
  }
}
