package dev.landfall.catalog.parquet;

import java.util.Arrays;

/** Numbers distinct 64-bit values in the order they are first seen. */
final class NumberDictionary {
  private long[] entries = new long[64];

  /** Open addressing, at most a quarter full; a slot holds an id plus one. */
  private int[] slots = new int[256];

  private int shift = Long.SIZE - 8;
  private int size;

  long[] entries() {
    return entries;
  }

  int size() {
    return size;
  }

  long memory() {
    return 8L * entries.length + 4L * slots.length;
  }

  /** Finds the ids of the values, or gives up with false on passing {@code limit} entries. */
  boolean encode(long[] values, int count, int[] ids, int limit) {
    for (int i = 0; i < count; i++) {
      long value = values[i];
      if (i > 0 && value == values[i - 1]) {
        ids[i] = ids[i - 1];
        continue;
      }
      int slot = slotOf(value);
      if (slots[slot] != 0) {
        ids[i] = slots[slot] - 1;
      } else if (size >= limit) {
        return false;
      } else {
        ids[i] = size;
        insert(slot, value);
      }
    }
    return true;
  }

  private int slotOf(long value) {
    int slot = (int) (((value ^ value >>> 32) * 0x9E3779B97F4A7C15L) >>> shift);
    while (slots[slot] != 0 && entries[slots[slot] - 1] != value) {
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }

  private void insert(int slot, long value) {
    entries[size++] = value;
    slots[slot] = size;
    if (size == entries.length) {
      entries = Arrays.copyOf(entries, 2 * size);
      slots = new int[2 * slots.length];
      shift--;
      for (int id = 0; id < size; id++) {
        slots[slotOf(entries[id])] = id + 1;
      }
    }
  }
}
