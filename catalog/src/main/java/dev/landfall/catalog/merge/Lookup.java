package dev.landfall.catalog.merge;

import static java.util.Objects.requireNonNull;

import com.dynatrace.hash4j.hashing.HashValue128;
import dev.landfall.catalog.index.Entries;
import dev.landfall.catalog.index.IndexView;
import dev.landfall.catalog.index.KeyRange;
import dev.landfall.catalog.rows.Bytes;
import dev.landfall.catalog.rows.Operation;
import dev.landfall.catalog.scan.StoredFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the live rows and the tombstones of keys in one snapshot, through the indexes. Thread-safe.
 */
final class Lookup {
  private final Stored stored;
  private final Indexed rows;
  private final @Nullable Indexed tombstones;

  Lookup(Table table, Layout layout, Stored stored) {
    this.stored = stored;
    // Oldest first, so that of two equal rows of a key the one in the later file counts as newer.
    List<StoredFile> files =
        StoredFile.all(table).stream()
            .sorted(
                Comparator.comparing(
                    file -> file.data().dataSequenceNumber(),
                    Comparator.nullsFirst(Comparator.<Long>naturalOrder())))
            .toList();
    rows = new Indexed(table, files, stored.indexes().ofRows(table, layout, files));
    Table buried = layout.order.length == 0 ? null : stored.tombstoneTable().get();
    List<StoredFile> graves = buried == null ? List.of() : StoredFile.all(buried);
    tombstones =
        buried == null
            ? null
            : new Indexed(
                buried, graves, stored.indexes().ofTombstones(table, layout, buried, graves));
  }

  List<StoredFile> files() {
    return rows.files;
  }

  List<byte[]> tombstonesOf(HashValue128 key) {
    List<byte[]> found = new ArrayList<>();
    probe(KeyRange.ALL)
        .findTombstones(key.getMostSignificantBits(), key.getLeastSignificantBits(), found);
    return found;
  }

  Probe probe(KeyRange range) {
    return new Probe(range);
  }

  /** A stored row as its index entry, or any entry ranked the same way, shows it. */
  static Version storedRow(Entries entry, int file) {
    Version row = new Version(Operation.WRITE, entry.order(), entry.digest());
    row.file = file;
    row.position = (int) (entry.rank() & (Indexes.RETIRED - 1));
    row.retired = (entry.rank() & Indexes.RETIRED) != 0;
    return row;
  }

  /** Looks up keys of one range, in rising order, on one thread. */
  final class Probe {
    private final IndexView.Probe rowProbe;
    private final IndexView.@Nullable Probe tombstoneProbe;

    private Probe(KeyRange range) {
      rowProbe = rows.view.probe(range);
      tombstoneProbe = tombstones == null ? null : tombstones.view.probe(range);
    }

    /** An entry of the next key that any file of the table has. */
    @Nullable Entries peek() {
      return rowProbe.peek();
    }

    void findRows(long high, long low, List<Version> into) {
      rowProbe.find(
          high,
          low,
          (entry, file) -> {
            if (rows.isLive(entry, file)) {
              Version row = storedRow(entry, file);
              byte[] rowId = entry.extra();
              Long firstRowId = rows.files.get(file).data().firstRowId();
              row.rowId =
                  rowId.length > 0
                      ? Bytes.longAt(rowId, 0)
                      : firstRowId == null ? Version.NO_ROW_ID : firstRowId + row.position;
              into.add(row);
            }
          });
      if (into.size() > 1) {
        into.sort(
            Comparator.<Version>comparingInt(row -> row.file)
                .thenComparingInt(row -> row.position));
      }
    }

    void findTombstones(long high, long low, List<byte[]> into) {
      if (tombstoneProbe == null) {
        return;
      }
      tombstoneProbe.find(
          high,
          low,
          (entry, file) -> {
            if (stored.committed().test(entry.digest())
                && requireNonNull(tombstones).isLive(entry, file)) {
              into.add(entry.order());
            }
          });
    }
  }

  /** Files, their index, and the deletes of those that a look-up has met. */
  private final class Indexed {
    final List<StoredFile> files;
    final IndexView view;
    private final Table table;
    private final AtomicReferenceArray<@Nullable RoaringBitmap> deleted;

    Indexed(Table table, List<StoredFile> files, IndexView view) {
      this.table = table;
      this.files = files;
      this.view = view;
      deleted = new AtomicReferenceArray<>(files.size());
    }

    boolean isLive(Entries entry, int file) {
      RoaringBitmap positions = deleted.get(file);
      if (positions == null) {
        synchronized (files.get(file)) {
          positions = stored.live().deleted(table, files.get(file));
        }
        deleted.set(file, positions);
      }
      return !positions.contains((int) (entry.rank() & (Indexes.RETIRED - 1)));
    }
  }
}
