package dev.landfall.daemon.format.archive;

import static dev.landfall.daemon.format.text.EncodingMark.startsWith;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Locale;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.jspecify.annotations.Nullable;
import org.tukaani.xz.XZInputStream;

/** The ways to compress one stream. Every member is read, and nothing else may follow them. */
public enum Compression {
  GZIP,
  ZSTD,
  BZIP2,
  XZ;

  /** Enough for {@code xz -9}. */
  private static final int XZ_MEMORY_KIB = 66 << 10;

  /** 128 MB outside the heap, which is also the default of the zstd command. */
  private static final int ZSTD_WINDOW_BITS = 27;

  private static final int BUFFER = 1 << 14;

  public static @Nullable Compression of(byte[] head) {
    if (startsWith(head, 0x1f, 0x8b)) {
      return GZIP;
    }
    if (startsWith(head, 0x28, 0xb5, 0x2f, 0xfd) || startsWith(head, 0x50, 0x2a, 0x4d, 0x18)) {
      return ZSTD;
    }
    if (startsWith(head, 0xfd, '7', 'z', 'X', 'Z', 0)) {
      return XZ;
    }
    // "BZh" may start a text, so the mark of a block, or of the end, must follow.
    byte[] block = Arrays.copyOfRange(head, Math.min(4, head.length), 10);
    boolean blocks = startsWith(block, '1', 'A', 'Y', '&') || startsWith(block, 0x17, 0x72, 0x45);
    return startsWith(head, 'B', 'Z', 'h') && blocks ? BZIP2 : null;
  }

  /** Closing the result closes the packed stream. */
  public InputStream unpack(InputStream packed, Expansion expansion) {
    String format = name().toLowerCase(Locale.ROOT);
    try {
      InputStream source = new BufferedInputStream(new SourceStream(packed), BUFFER);
      return new UnpackedStream(decoder(source), format, expansion);
    } catch (IOException e) {
      throw UnpackedStream.damaged(format, e);
    }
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
      case XZ -> new XZInputStream(in, XZ_MEMORY_KIB);
    };
  }
}
