package dev.landfall.catalog.index;

import java.util.List;

/** Several walks as one, up to the end of a range. */
final class MergedEntries extends IndexEntries {
  private final IndexEntries[] heap;
  private final long last;
  private int size;
  private boolean started;

  /** Each walk stands before its first entry in the range. */
  MergedEntries(List<? extends IndexEntries> walks, KeyRange range) {
    heap = new IndexEntries[walks.size()];
    last = range.last();
    for (IndexEntries walk : walks) {
      if (walk.next()) {
        heap[size++] = walk;
      }
    }
    for (int i = size / 2 - 1; i >= 0; i--) {
      sink(i);
    }
  }

  @Override
  public boolean next() {
    if (started && size > 0) {
      if (!heap[0].next()) {
        heap[0] = heap[--size];
      }
      sink(0);
    }
    started = true;
    if (size == 0 || Long.compareUnsigned(heap[0].high(), last) > 0) {
      return false;
    }
    show(heap[0]);
    return true;
  }

  /** The walk that the present entry came from. */
  IndexEntries origin() {
    return heap[0];
  }

  private void sink(int from) {
    IndexEntries sinking = heap[from];
    int at = from;
    for (int child = 2 * at + 1; child < size; child = 2 * at + 1) {
      if (child + 1 < size && heap[child + 1].precedes(heap[child])) {
        child++;
      }
      if (!heap[child].precedes(sinking)) {
        break;
      }
      heap[at] = heap[child];
      at = child;
    }
    heap[at] = sinking;
  }
}
