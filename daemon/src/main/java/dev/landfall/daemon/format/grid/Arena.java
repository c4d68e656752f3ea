package dev.landfall.daemon.format.grid;

import java.util.Arrays;

/** Bytes laid end to end in an array that grows. */
public final class Arena {
  private static final int LARGEST_STEP = 4 << 20;

  private byte[] bytes = new byte[1024];
  private int size;

  public byte[] bytes() {
    return bytes;
  }

  public int size() {
    return size;
  }

  public void truncate(int newSize) {
    size = newSize;
  }

  /** Makes room at the end, and says where it starts. */
  public int allocate(int length) {
    int start = size;
    size += length;
    if (size > bytes.length) {
      bytes = Arrays.copyOf(bytes, size + Math.min(size, LARGEST_STEP));
    }
    return start;
  }

  /** Adds a copy, and says where it starts. */
  public int add(byte[] source, int from, int to) {
    int start = allocate(to - from);
    System.arraycopy(source, from, bytes, start, to - from);
    return start;
  }
}
