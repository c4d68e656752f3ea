package dev.landfall.daemon.format.archive;

import static dev.landfall.daemon.format.text.EncodingMark.startsWith;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.apache.commons.compress.compressors.brotli.BrotliCompressorInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.lz4.BlockLZ4CompressorInputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.apache.commons.compress.compressors.snappy.FramedSnappyCompressorInputStream;
import org.apache.commons.compress.compressors.snappy.FramedSnappyDialect;
import org.apache.commons.compress.compressors.snappy.SnappyCompressorInputStream;
import org.apache.commons.compress.compressors.z.ZCompressorInputStream;
import org.jspecify.annotations.Nullable;
import org.tukaani.xz.LZMAInputStream;
import org.tukaani.xz.XZInputStream;

/** The ways to compress one stream. Every member is read, and nothing else may follow them. */
public enum Compression {
  GZIP("gzip"),
  ZSTD("zstd"),
  BZIP2("bzip2"),
  XZ("xz"),
  LZMA("lzma"),
  Z("compress"),
  BROTLI("Brotli"),
  ZLIB("deflate"),
  BARE_DEFLATE("deflate"),
  LZ4("LZ4"),
  HADOOP_LZ4("LZ4"),
  SNAPPY("Snappy"),
  JAVA_SNAPPY("Snappy"),
  HADOOP_SNAPPY("Snappy"),
  BARE_SNAPPY("Snappy");

  /** Enough for {@code xz -9}. */
  static final int WINDOW_KIB = 66 << 10;

  /** 128 MB outside the heap, which is also the default of the zstd command. */
  private static final int ZSTD_WINDOW_BITS = 27;

  private static final int SNAPPY_WINDOW = 1 << 16;
  private static final int JAVA_SNAPPY_HEADER = 16;
  private static final int BUFFER = 1 << 14;

  private final String format;

  Compression(String format) {
    this.format = format;
  }

  /** The one whose signature these first bytes are; null if there is none. */
  public static @Nullable Compression of(byte[] head) {
    // "BZh" may start a text, so the mark of a block, or of the end, must follow.
    byte[] block = Arrays.copyOfRange(head, Math.min(4, head.length), 10);
    boolean blocks = startsWith(block, '1', 'A', 'Y', '&') || startsWith(block, 0x17, 0x72, 0x45);
    if (startsWith(head, 0x1f, 0x8b)) {
      return GZIP;
    } else if (startsWith(head, 0x28, 0xb5, 0x2f, 0xfd)
        || startsWith(head, 0x50, 0x2a, 0x4d, 0x18)) {
      return ZSTD;
    } else if (startsWith(head, 'B', 'Z', 'h') && blocks) {
      return BZIP2;
    } else if (startsWith(head, 0xfd, '7', 'z', 'X', 'Z', 0)) {
      return XZ;
    } else if (startsWith(head, 0x5d, 0, 0)) {
      return LZMA;
    } else if (startsWith(head, 0x1f, 0x9d)) {
      return Z;
    } else if (startsWith(head, 0x04, 0x22, 0x4d, 0x18)) {
      return LZ4;
    } else if (startsWith(head, 0xff, 6, 0, 0, 's', 'N', 'a', 'P', 'p', 'Y')) {
      return SNAPPY;
    }
    return startsWith(head, 0x82, 'S', 'N', 'A', 'P', 'P', 'Y', 0) ? JAVA_SNAPPY : null;
  }

  /**
   * Of bytes that are not text, the one that has no sure signature; null if there is none.
   *
   * @param ending that of the file's name, in lower case
   */
  public static @Nullable Compression ofBinary(byte[] head, String ending) {
    boolean zlib =
        head.length > 1
            && head[0] == 0x78
            && (0x7800 | (head[1] & 0xff)) % 31 == 0
            && (head[1] & 0x20) == 0;
    return switch (ending) {
      case "br" -> BROTLI;
      case "lzma" -> LZMA;
      case "lz4" -> HADOOP_LZ4;
      case "snappy", "sz" -> head[0] == 0 ? HADOOP_SNAPPY : BARE_SNAPPY;
      case "deflate", "zlib", "zz" -> zlib ? ZLIB : BARE_DEFLATE;
      default -> zlib ? ZLIB : null;
    };
  }

  /** Closing the result closes the packed stream. */
  public InputStream unpack(InputStream packed, Expansion expansion) {
    InputStream source = new BufferedInputStream(new SourceStream(packed), BUFFER);
    return new UnpackedStream(
        UnpackedStream.decoding(format, () -> decoder(source)), format, expansion) {
      @Override
      public int read(byte[] target, int offset, int length) {
        int count = super.read(target, offset, length);
        if (count < 0 && decoding(format, source::read) >= 0) {
          throw damaged(format, new IOException("other bytes follow its end"));
        }
        return count;
      }
    };
  }

  private InputStream decoder(InputStream in) throws IOException {
    return switch (this) {
      case GZIP ->
          GzipCompressorInputStream.builder()
              .setInputStream(in)
              .setDecompressConcatenated(true)
              .get();
      case ZSTD ->
          new ZstdInputStreamNoFinalizer(new LastByteApart(in)).setLongMax(ZSTD_WINDOW_BITS);
      case BZIP2 -> new BZip2CompressorInputStream(in, true);
      case XZ -> new XZInputStream(in, WINDOW_KIB);
      case LZMA -> new LZMAInputStream(in, WINDOW_KIB);
      case Z -> new ZCompressorInputStream(in, WINDOW_KIB);
      case BROTLI -> new BrotliCompressorInputStream(in);
      case ZLIB, BARE_DEFLATE -> new DeflateMembers(in, this == BARE_DEFLATE);
      case LZ4 -> new FramedLZ4CompressorInputStream(in, true);
      case HADOOP_LZ4 -> new BlockMembers(in, true, BlockLZ4CompressorInputStream::new);
      case SNAPPY ->
          new FramedSnappyCompressorInputStream(in, SNAPPY_WINDOW, FramedSnappyDialect.STANDARD);
      case JAVA_SNAPPY -> {
        in.skipNBytes(JAVA_SNAPPY_HEADER);
        yield new BlockMembers(in, false, Compression::snappyBlock);
      }
      case HADOOP_SNAPPY -> new BlockMembers(in, true, Compression::snappyBlock);
      case BARE_SNAPPY -> snappyBlock(in);
    };
  }

  private static InputStream snappyBlock(InputStream in) throws IOException {
    return new SnappyCompressorInputStream(in, SNAPPY_WINDOW);
  }
}
