package dev.landfall.catalog.parquet;

import java.util.Arrays;
import java.util.Objects;

/** Reads Parquet's hybrid of repeated and bit-packed runs. */
final class HybridDecoder {
  private final byte[] data;
  private final int end;
  private final int width;
  private int position;
  private long left;
  private boolean packed;
  private int repeated;
  private long bit;

  HybridDecoder(byte[] data, int start, int end, int width) {
    Objects.checkFromToIndex(start, end, data.length);
    this.data = data;
    this.position = start;
    this.end = end;
    this.width = Objects.checkIndex(width, Integer.SIZE + 1);
  }

  /**
   * Fills {@code into[0..count)}; throws {@link IndexOutOfBoundsException} if the runs end early.
   */
  void read(int[] into, int count) {
    int done = 0;
    while (done < count) {
      while (left == 0) {
        startRun();
      }
      int step = (int) Math.min(left, count - done);
      if (packed) {
        unpack(into, done, done + step);
      } else {
        Arrays.fill(into, done, done + step, repeated);
      }
      left -= step;
      done += step;
    }
  }

  private void unpack(int[] into, int from, int to) {
    Objects.checkIndex(bit + (long) (to - from) * width, 8L * end + 1);
    long mask = (1L << width) - 1;
    long at = bit;
    for (int i = from; i < to; i++, at += width) {
      int start = (int) (at >>> 3);
      long word =
          start <= data.length - Long.BYTES
              ? PageBuffer.longAt(data, start)
              : PageBuffer.wordAt(data, start, data.length - start);
      into[i] = (int) (word >>> (at & 7) & mask);
    }
    bit = at;
  }

  private void startRun() {
    long header = 0;
    for (int shift = 0, next = 0x80; next >= 0x80; shift += 7) {
      next = data[Objects.checkIndex(position++, end)] & 0xFF;
      header |= (long) (next & 0x7F) << Objects.checkIndex(shift, Integer.SIZE);
    }
    packed = (header & 1) != 0;
    left = header >>> 1;
    if (packed) {
      bit = 8L * position;
      position = (int) Math.min(end, position + left * width);
      left *= 8;
    } else {
      int length = (width + 7) / 8;
      repeated =
          (int) PageBuffer.wordAt(data, Objects.checkFromIndexSize(position, length, end), length);
      position += length;
    }
  }
}
