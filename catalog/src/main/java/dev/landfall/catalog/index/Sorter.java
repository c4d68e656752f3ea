package dev.landfall.catalog.index;

import dev.landfall.catalog.work.LocalFile;
import dev.landfall.catalog.work.Pool;
import dev.landfall.catalog.work.Workshop;
import java.io.Closeable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/**
 * Sorts any number of entries in flat memory. Threads add, then {@link #finish} is called, then
 * threads walk.
 */
public final class Sorter implements Closeable {
  private final Workshop workshop;
  private final Pool<SortBuffer> buffers;
  private final List<Run> spilled = Collections.synchronizedList(new ArrayList<>());
  private List<SortBuffer> inMemory = List.of();

  public Sorter(Workshop workshop) {
    this.workshop = workshop;
    buffers = new Pool<>(() -> new SortBuffer(workshop.bufferBytes(), this::spill));
  }

  /** Lends the calling thread a buffer to add to. */
  public void add(Consumer<SortBuffer> adding) {
    buffers.use(adding);
  }

  public void finish() {
    List<SortBuffer> rest = buffers.drain();
    boolean large = !spilled.isEmpty();
    workshop
        .workers()
        .forEach(
            rest,
            buffer -> {
              buffer.sort();
              if (large) {
                spill(buffer);
              }
            });
    inMemory = large ? List.of() : rest;
  }

  public long count() {
    return inMemory.stream().mapToLong(SortBuffer::count).sum()
        + spilled.stream().mapToLong(Run::count).sum();
  }

  public Entries walk(KeyRange range) {
    List<Entries> walks = new ArrayList<>();
    inMemory.forEach(buffer -> walks.add(buffer.walk(range)));
    // All read-ahead together stays within one buffer's worth.
    int readAhead = workshop.bufferBytes() / 4 / Math.max(1, spilled.size());
    for (Run run : List.copyOf(spilled)) {
      walks.add(run.walk(range, readAhead));
    }
    return new MergedEntries(walks, range);
  }

  private void spill(SortBuffer buffer) {
    LocalFile file = workshop.temporaryFile();
    try {
      RunWriter writer = new RunWriter(file, buffer.count());
      for (Entries entries = buffer.walk(KeyRange.ALL); entries.next(); ) {
        writer.add(entries, entries.rank());
      }
      spilled.add(writer.finish(List.of()));
    } catch (RuntimeException e) {
      file.close();
      throw e;
    }
  }

  @Override
  public void close() {
    inMemory = List.of();
    spilled.forEach(Run::close);
    spilled.clear();
  }
}
