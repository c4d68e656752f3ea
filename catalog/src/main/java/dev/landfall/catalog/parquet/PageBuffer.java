package dev.landfall.catalog.parquet;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * A growing run of little-endian bytes. Eight spare bytes always follow the last, so that a whole
 * word can be loaded or stored at any position in use.
 */
final class PageBuffer {
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] array = new byte[64];
  private int size;

  static int intAt(byte[] bytes, int position) {
    return (int) INT.get(bytes, position);
  }

  static long longAt(byte[] bytes, int position) {
    return (long) LONG.get(bytes, position);
  }

  static void setInt(byte[] bytes, int position, int value) {
    INT.set(bytes, position, value);
  }

  static void setLong(byte[] bytes, int position, long value) {
    LONG.set(bytes, position, value);
  }

  /** The first {@code length} bytes from here, at most eight, as the low bytes of a word. */
  static long wordAt(byte[] bytes, int position, int length) {
    if (position <= bytes.length - Long.BYTES) {
      long word = longAt(bytes, position);
      return length >= Long.BYTES ? word : word & ((1L << (8 * length)) - 1);
    }
    long word = 0;
    for (int i = length - 1; i >= 0; i--) {
      word = word << 8 | (bytes[position + i] & 0xFF);
    }
    return word;
  }

  /** The backing array, until the next write. */
  byte[] array() {
    return array;
  }

  int size() {
    return size;
  }

  void truncate(int length) {
    size = length;
  }

  /** Adds bytes for the caller to fill in, and gives the position of the first. */
  int extend(int length) {
    int start = size;
    if (length > array.length - Long.BYTES - start) {
      int needed = Math.addExact(start + Long.BYTES, length);
      array = Arrays.copyOf(array, Math.max(needed, 2 * array.length));
    }
    size = start + length;
    return start;
  }

  void add(byte[] source, int start, int length) {
    int position = extend(length);
    System.arraycopy(source, start, array, position, length);
  }

  /** Adds the low {@code length} bytes of a word. */
  void addWord(long word, int length) {
    int position = extend(length);
    setLong(array, position, word);
  }

  /** Adds a value as plain encoding has it: its length, then its bytes. */
  void addSized(byte[] source, int start, int length) {
    int position = extend(Integer.BYTES + length);
    setInt(array, position, length);
    System.arraycopy(source, start, array, position + Integer.BYTES, length);
  }
}
