package dev.landfall.catalog.parquet;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/** Compresses pages by calling the codecs directly, sparing Hadoop's set-up and streams. */
record Compressor(CompressionCodecName codec, int level) implements BytesInputCompressor {
  static final Set<CompressionCodecName> CODECS =
      Set.of(
          CompressionCodecName.UNCOMPRESSED,
          CompressionCodecName.ZSTD,
          CompressionCodecName.SNAPPY,
          CompressionCodecName.GZIP);

  @Override
  public BytesInput compress(BytesInput page) throws IOException {
    if (codec == CompressionCodecName.UNCOMPRESSED) {
      return page;
    }
    int length = Math.toIntExact(page.size());
    ByteBuffer buffer = page.toInputStream().slice(length);
    int start = buffer.arrayOffset() + buffer.position();
    return switch (codec) {
      case ZSTD -> zstd(buffer.array(), start, length);
      case SNAPPY -> snappy(buffer.array(), start, length);
      default -> gzip(buffer.array(), start, length);
    };
  }

  @Override
  public CompressionCodecName getCodecName() {
    return codec;
  }

  @Override
  public void release() {}

  private BytesInput zstd(byte[] page, int start, int length) {
    try (PageScratch scratch = PageScratch.borrow()) {
      return BytesInput.from(scratch.zstd(page, start, length, level));
    }
  }

  private static BytesInput snappy(byte[] page, int start, int length) throws IOException {
    byte[] out = new byte[Snappy.maxCompressedLength(length)];
    return BytesInput.from(out, 0, Snappy.compress(page, start, length, out, 0));
  }

  private BytesInput gzip(byte[] page, int start, int length) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (OutputStream gzip = new Gzip(out, level)) {
      gzip.write(page, start, length);
    }
    return BytesInput.from(out);
  }

  private static final class Gzip extends GZIPOutputStream {
    Gzip(OutputStream out, int level) throws IOException {
      super(out, 8 << 10);
      def.setLevel(level);
    }
  }
}
