package dev.landfall.daemon.format.archive;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Blocks of Snappy or LZ4, each after its length. Hadoop also puts before every few blocks the
 * length that they unpack to, and snappy-java does not.
 */
final class BlockMembers extends Members {
  /** Opens the decoder of one block. */
  interface Codec {
    InputStream open(InputStream block) throws IOException;
  }

  private final Codec codec;
  private final boolean hadoop;
  private @Nullable BoundedInputStream block;
  private long announced;

  BlockMembers(InputStream source, boolean hadoop, Codec codec) {
    super(source);
    this.hadoop = hadoop;
    this.codec = codec;
  }

  @Override
  InputStream openMember() throws IOException {
    checkBlock();
    DataInputStream lengths = new DataInputStream(source);
    if (hadoop && announced == 0) {
      announced = Integer.toUnsignedLong(lengths.readInt());
      if (announced == 0) {
        return InputStream.nullInputStream();
      }
    }
    long length = Integer.toUnsignedLong(lengths.readInt());
    block = BoundedInputStream.builder().setInputStream(source).setMaxCount(length).get();
    return codec.open(block);
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    int count = super.read(target, offset, length);
    announced -= hadoop ? Math.max(count, 0) : 0;
    return count;
  }

  @Override
  void checkEnd() throws IOException {
    checkBlock();
    if (announced > 0) {
      throw new EOFException();
    }
  }

  private void checkBlock() throws IOException {
    if (announced < 0 || (block != null && block.getRemaining() > 0)) {
      throw new IOException("a block has another length than it states");
    }
  }
}
