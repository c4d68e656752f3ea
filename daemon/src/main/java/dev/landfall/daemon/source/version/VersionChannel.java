package dev.landfall.daemon.source.version;

import dev.landfall.daemon.source.SourceFile;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;

/** Reads a version in ranges, and verifies it on closing. */
public final class VersionChannel implements SeekableByteChannel {
  private static final int COPY_BYTES = 64 << 10;

  private final SourceFile file;
  private final OpenVersion version;
  private long position;
  private boolean open = true;

  public VersionChannel(SourceFile file, OpenVersion version) {
    this.file = file;
    this.version = version;
  }

  /** Fills the buffer, unless the file ends first. */
  @Override
  public int read(ByteBuffer into) throws ClosedChannelException {
    if (!open) {
      throw new ClosedChannelException();
    }
    if (position >= file.size()) {
      return -1;
    }
    int length = (int) Math.min(into.remaining(), file.size() - position);
    if (into.hasArray()) {
      readFully(into.array(), into.arrayOffset() + into.position(), length);
      into.position(into.position() + length);
      return length;
    }
    byte[] copy = new byte[Math.min(length, COPY_BYTES)];
    for (int left = length; left > 0; left -= copy.length) {
      int count = Math.min(left, copy.length);
      readFully(copy, 0, count);
      into.put(copy, 0, count);
    }
    return length;
  }

  private void readFully(byte[] into, int offset, int length) {
    for (int done = 0; done < length; ) {
      int count = version.read(position, into, offset + done, length - done);
      position += count;
      done += count;
    }
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public SeekableByteChannel position(long newPosition) {
    if (newPosition < 0) {
      throw new IllegalArgumentException("Negative position: " + newPosition);
    }
    position = newPosition;
    return this;
  }

  @Override
  public long size() {
    return file.size();
  }

  @Override
  public int write(ByteBuffer from) {
    throw new NonWritableChannelException();
  }

  @Override
  public SeekableByteChannel truncate(long size) {
    throw new NonWritableChannelException();
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  @Override
  public void close() {
    if (open) {
      open = false;
      try (version) {
        version.verify();
      }
    }
  }
}
