package dev.landfall.catalog.parquet;

import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/**
 * Decompresses one file's pages. The common codecs are called directly, sparing Hadoop's set-up.
 */
final class Decompressor implements AutoCloseable {
  private @Nullable ZstdDecompressCtx zstd;
  private @Nullable CodecFactory others;

  /** The {@code size} bytes that {@code body[from..]} stands for. */
  byte[] decompress(CompressionCodecName codec, byte[] body, int from, int size)
      throws IOException {
    int length = body.length - from;
    byte[] page =
        size == 0
            ? new byte[0]
            : switch (codec) {
              case UNCOMPRESSED -> from == 0 ? body : Arrays.copyOfRange(body, from, body.length);
              case ZSTD -> zstd(body, from, size);
              case SNAPPY ->
                  Snappy.uncompress(from == 0 ? body : Arrays.copyOfRange(body, from, body.length));
              case GZIP -> gzip(new ByteArrayInputStream(body, from, length), size);
              default -> other(codec, BytesInput.from(body, from, length), size);
            };
    if (page.length != size) {
      throw new IOException(page.length + " bytes where " + size + " were promised");
    }
    return page;
  }

  @Override
  public void close() {
    if (zstd != null) {
      zstd.close();
    }
    if (others != null) {
      others.release();
    }
  }

  private byte[] zstd(byte[] body, int from, int size) throws IOException {
    if (zstd == null) {
      zstd = new ZstdDecompressCtx();
    }
    byte[] page = new byte[size];
    try {
      int length = zstd.decompressByteArray(page, 0, size, body, from, body.length - from);
      return length == size ? page : Arrays.copyOf(page, length);
    } catch (ZstdException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private static byte[] gzip(InputStream body, int size) throws IOException {
    try (InputStream in = new GZIPInputStream(body, 16 << 10)) {
      return in.readNBytes(size + 1);
    }
  }

  private byte[] other(CompressionCodecName codec, BytesInput body, int size) throws IOException {
    if (others == null) {
      others = new CodecFactory(new PlainParquetConfiguration(), 0);
    }
    return others.getDecompressor(codec).decompress(body, size).toInputStream().readAllBytes();
  }
}
