package dev.landfall.catalog.parquet;

import dev.landfall.catalog.rows.BytesColumn;
import dev.landfall.catalog.rows.Column;
import java.util.Arrays;
import org.apache.parquet.column.statistics.Statistics;
import org.jspecify.annotations.Nullable;

/** Encodes strings and binary. While the dictionary lasts, a page is held as ids alone. */
final class BytesEncoder implements ValueEncoder {
  private final PageBuffer plain = new PageBuffer();
  private @Nullable BytesDictionary dictionary;
  private int[] ids = {};
  private int count;
  private long plainBytes;

  /** The part of the dictionary that finished pages refer to. */
  private PageBuffer entries = new PageBuffer();

  private int entryCount;
  private int entryBytes;

  BytesEncoder(int dictionaryBytes) {
    dictionary = dictionaryBytes > 0 ? new BytesDictionary(dictionaryBytes) : null;
  }

  @Override
  public int fitting(Column column, int from, int to, long bytes) {
    BytesColumn cells = (BytesColumn) column;
    if (plainBytes(cells, from, to) <= bytes) {
      return to;
    }
    int end = from + 1;
    while (plainBytes(cells, from, end) < bytes) {
      end++;
    }
    return end;
  }

  @Override
  public void add(Column column, int from, int to) {
    BytesColumn cells = (BytesColumn) column;
    plainBytes += plainBytes(cells, from, to);
    int row = from;
    if (dictionary != null) {
      row = addIds(dictionary, cells, from, to);
      if (row < to) {
        abandon(dictionary);
      }
    }
    for (; row < to; row++) {
      plain.addSized(cells.data(), cells.start(row), cells.length(row));
    }
  }

  @Override
  public long plainBytes() {
    return plainBytes;
  }

  @Override
  public long memory() {
    return dictionary == null
        ? (long) plain.size() + entries.array().length
        : 4L * count + dictionary.memory();
  }

  @Override
  public boolean endPage(PageScratch scratch, PageBuffer out, Statistics<?> bounds) {
    BytesDictionary known = dictionary;
    boolean asIds = known != null && writeIds(known, out);
    if (known != null && asIds) {
      boundIds(known, bounds);
    } else {
      out.add(plain.array(), 0, plain.size());
      boundPlain(bounds);
    }
    plain.truncate(0);
    count = 0;
    plainBytes = 0;
    return asIds;
  }

  @Override
  public int writeDictionary(PageBuffer out) {
    out.add(entries.array(), 0, entryBytes);
    return entryCount;
  }

  @Override
  public long dictionaryBytes() {
    return entryBytes;
  }

  /** Gives the first row for which the dictionary had no room, or {@code to}. */
  private int addIds(BytesDictionary known, BytesColumn cells, int from, int to) {
    if (count + to - from > ids.length) {
      ids = Arrays.copyOf(ids, Math.max(count + to - from, count + count / 2));
    }
    boolean constant = isConstant(cells, from, to);
    int end = known.encode(cells, from, constant ? from + 1 : to, ids, count);
    if (constant && end > from) {
      Arrays.fill(ids, count + 1, count + to - from, ids[count]);
      end = to;
    }
    count += end - from;
    return end;
  }

  /** File names and partition values fill whole batches, and one wide comparison finds that out. */
  private static boolean isConstant(BytesColumn cells, int from, int to) {
    byte[] data = cells.data();
    if (!Arrays.equals(
        data,
        cells.start(from),
        cells.start(to - 1),
        data,
        cells.start(from + 1),
        cells.start(to))) {
      return false;
    }
    int differences = 0;
    for (int row = from + 1, length = cells.length(from); row < to; row++) {
      differences |= cells.length(row) ^ length;
    }
    return differences == 0;
  }

  private boolean writeIds(BytesDictionary known, PageBuffer out) {
    int start = out.size();
    HybridEncoder.writeIds(ids, count, known.size(), out);
    if (entryCount == 0 && (long) out.size() - start + known.entries().size() >= plainBytes) {
      out.truncate(start);
      abandon(known);
      return false;
    }
    entries = known.entries();
    entryCount = known.size();
    entryBytes = entries.size();
    return true;
  }

  private void abandon(BytesDictionary known) {
    for (int i = 0; i < count; i++) {
      plain.addSized(known.entries().array(), known.offset(ids[i]), known.length(ids[i]));
    }
    dictionary = null;
    ids = new int[0];
  }

  /** Marking first visits each distinct value once, and in the order of memory. */
  private void boundIds(BytesDictionary known, Statistics<?> bounds) {
    boolean[] used = new boolean[known.size()];
    for (int i = 0; i < count; i++) {
      used[ids[i]] = true;
    }
    int distinct = 0;
    for (int id = 0; id < used.length && distinct < count; id++) {
      ids[distinct] = id;
      distinct += used[id] ? 1 : 0;
    }
    BytesBounds page = new BytesBounds(known.entries().array(), false);
    for (int i = 0; i < distinct; i++) {
      page.include(known.offset(ids[i]), known.length(ids[i]));
    }
    page.addTo(bounds);
  }

  private void boundPlain(Statistics<?> bounds) {
    BytesBounds page = new BytesBounds(plain.array(), false);
    int position = 0;
    while (position < plain.size()) {
      int length = PageBuffer.intAt(plain.array(), position);
      page.include(position + Integer.BYTES, length);
      position += Integer.BYTES + length;
    }
    page.addTo(bounds);
  }

  private static long plainBytes(BytesColumn cells, int from, int to) {
    return cells.start(to) - cells.start(from) + 4L * (to - from);
  }
}
