package dev.landfall.catalog.parquet;

import dev.landfall.catalog.rows.BytesColumn;
import java.util.Arrays;

/** Numbers distinct byte strings in the order they are first seen, and keeps them plain-encoded. */
final class BytesDictionary {
  /** What a slot has the bits for. */
  static final int MAX_BYTES = 16 << 20;

  private static final int OFFSET_BITS = 25;
  private static final int ID_BITS = 23;
  private static final int TAG_SHIFT = OFFSET_BITS + ID_BITS;
  private static final int SPARSE_SLOTS = 1 << 13;
  private static final long MIX = 0x9E3779B97F4A7C15L;

  /** By length, the bytes of a word that belong to a value. */
  private static final long[] MASKS = {
    0, 0xFF, 0xFFFF, -1L >>> 40, -1L >>> 32, -1L >>> 24, -1L >>> 16, -1L >>> 8, -1L
  };

  private final int limit;
  private final PageBuffer entries = new PageBuffer();
  private final long[] hashes = new long[128];
  private int[] offsets = new int[16];

  /**
   * Open addressing, at most half full. A slot holds some bits of the hash, the id, and where the
   * value is, so that a hit costs two reads of memory and a collision one.
   */
  private long[] slots = new long[256];

  private int size;

  BytesDictionary(int limit) {
    this.limit = limit;
  }

  PageBuffer entries() {
    return entries;
  }

  int size() {
    return size;
  }

  long memory() {
    return entries.array().length + 4L * offsets.length + 8L * slots.length;
  }

  /** Where a value's bytes start in {@link #entries}. */
  int offset(int id) {
    return offsets[id];
  }

  int length(int id) {
    return PageBuffer.intAt(entries.array(), offsets[id] - Integer.BYTES);
  }

  /**
   * Puts the ids of the rows into {@code ids}, from {@code at} on.
   *
   * @return the first row whose value is new and finds no room, or {@code to}
   */
  int encode(BytesColumn cells, int from, int to, int[] ids, int at) {
    byte[] data = cells.data();
    for (int first = from; first < to; first += hashes.length) {
      int count = Math.min(hashes.length, to - first);
      for (int i = 0; i < count; i++) {
        hashes[i] = hash(data, cells.start(first + i), cells.length(first + i));
      }
      if (slots.length > SPARSE_SLOTS) {
        prefetch(count);
      }
      for (int i = 0; i < count; i++) {
        int id = idOf(hashes[i], data, cells.start(first + i), cells.length(first + i));
        if (id < 0) {
          return first + i;
        }
        ids[at++] = id;
      }
    }
    return to;
  }

  /** Loads that wait on no branch overlap, and bring in what the look-ups are about to need. */
  private void prefetch(int count) {
    byte[] known = entries.array();
    int sum = 0;
    for (int i = 0; i < count; i++) {
      sum += known[(int) slots[(int) hashes[i] & (slots.length - 1)] & ((1 << OFFSET_BITS) - 1)];
    }
    // Stored, in a byte that is spare, so that the compiler keeps the loads.
    known[known.length - 1] = (byte) sum;
  }

  private int idOf(long hash, byte[] data, int start, int length) {
    int mask = slots.length - 1;
    for (int slot = (int) hash & mask; ; slot = (slot + 1) & mask) {
      long found = slots[slot];
      if (found == 0) {
        return insert(slot, hash, data, start, length);
      }
      if ((found ^ hash) >>> TAG_SHIFT == 0
          && matches((int) found & ((1 << OFFSET_BITS) - 1), data, start, length)) {
        return (int) (found >>> OFFSET_BITS) & ((1 << ID_BITS) - 1);
      }
    }
  }

  private boolean matches(int offset, byte[] data, int start, int length) {
    byte[] known = entries.array();
    if (PageBuffer.intAt(known, offset - Integer.BYTES) != length) {
      return false;
    }
    if (start > data.length - Long.BYTES) {
      return Arrays.equals(known, offset, offset + length, data, start, start + length);
    }
    int last = Math.max(0, length - Long.BYTES);
    long differences =
        (PageBuffer.longAt(known, offset) ^ PageBuffer.longAt(data, start))
            | (PageBuffer.longAt(known, offset + last) ^ PageBuffer.longAt(data, start + last));
    for (int i = Long.BYTES; i < last; i += Long.BYTES) {
      differences |= PageBuffer.longAt(known, offset + i) ^ PageBuffer.longAt(data, start + i);
    }
    return (differences & MASKS[length - last]) == 0;
  }

  /** The first and last words may overlap, so that up to 16 bytes no branch hangs on the length. */
  private static long hash(byte[] data, int start, int length) {
    if (start > data.length - Long.BYTES) {
      data = Arrays.copyOfRange(data, start, start + Long.BYTES);
      start = 0;
    }
    int last = Math.max(0, length - Long.BYTES);
    long mask = MASKS[length - last];
    long hash = mix((PageBuffer.longAt(data, start) & mask) + length);
    for (int i = Long.BYTES; i < last; i += Long.BYTES) {
      hash = mix(hash ^ PageBuffer.longAt(data, start + i));
    }
    return mix(mix(hash + (PageBuffer.longAt(data, start + last) & mask)));
  }

  private static long mix(long word) {
    long product = word * MIX;
    return product ^ product >>> 32;
  }

  private int insert(int slot, long hash, byte[] data, int start, int length) {
    if (length > limit - Integer.BYTES - entries.size()) {
      return -1;
    }
    int id = size++;
    entries.addSized(data, start, length);
    offsets[id] = entries.size() - length;
    slots[slot] = slotValue(hash, id);
    if (size == offsets.length) {
      grow();
    }
    return id;
  }

  private long slotValue(long hash, int id) {
    return hash >>> TAG_SHIFT << TAG_SHIFT | (long) id << OFFSET_BITS | offsets[id];
  }

  private void grow() {
    offsets = Arrays.copyOf(offsets, 2 * size);
    // A collision costs a mispredicted branch, so the table is kept sparse while it is small.
    slots = new long[Math.max(4 * size, Math.min(32 * size, SPARSE_SLOTS))];
    int mask = slots.length - 1;
    for (int id = 0; id < size; id++) {
      long hash = hash(entries.array(), offsets[id], length(id));
      int slot = (int) hash & mask;
      while (slots[slot] != 0) {
        slot = (slot + 1) & mask;
      }
      slots[slot] = slotValue(hash, id);
    }
  }
}
