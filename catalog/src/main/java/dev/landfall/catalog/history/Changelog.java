package dev.landfall.catalog.history;

import dev.landfall.catalog.index.Entries;
import dev.landfall.catalog.index.KeyRange;
import dev.landfall.catalog.index.Sorter;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.catalog.scan.LiveRows;
import dev.landfall.catalog.scan.StoredFile;
import dev.landfall.catalog.work.Workshop;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows that came and went between two snapshots of a table. It compares their files and
 * deletes, so neither need descend from the other, and those in between may have expired.
 */
public final class Changelog {
  /** Takes rows in the columns of {@link #schema}, on the thread that asked for them. */
  public interface Receiver {
    void accept(RowBatch rows);
  }

  private final Workshop workshop;
  private final LiveRows live;
  private final TableState from;
  private final TableState to;
  private final Schema schema;

  /**
   * In the columns of {@code to}. A null {@code from} is the beginning, when there were no rows.
   */
  public Changelog(
      Workshop workshop, LiveRows live, Table table, @Nullable Snapshot from, Snapshot to) {
    this(
        workshop,
        live,
        TableState.at(table, from),
        TableState.at(table, to),
        TableState.at(table, to).schema());
  }

  /** In the columns of {@code schema}, of which there is at least one. Only those are compared. */
  public Changelog(
      Workshop workshop, LiveRows live, TableState from, TableState to, Schema schema) {
    this.workshop = workshop;
    this.live = live;
    this.from = from;
    this.to = to;
    this.schema = schema;
  }

  public Schema schema() {
    return schema;
  }

  /**
   * Hands over all rows that went, then all that came, oldest file first. A row that only moved to
   * another file is in neither; equal rows count as often as they occur.
   *
   * @throws IncomparableException if a stored value has no equal in its column of {@link #schema}
   */
  public void net(Receiver removed, Receiver added) {
    Translation earlier = new Translation(from, schema);
    Translation later = new Translation(to, schema);
    Selection went = new Selection(earlier);
    Selection came = new Selection(later);
    compareFiles(earlier.agreesWith(later), went, came);
    if (!went.isEmpty() && !came.isEmpty()) {
      cancel(went, came);
    }
    went.read(removed);
    came.read(added);
  }

  private void compareFiles(boolean sameFields, Selection went, Selection came) {
    Map<String, StoredFile> before = new LinkedHashMap<>();
    from.files(Expressions.alwaysTrue()).forEach(file -> before.put(file.location(), file));
    for (StoredFile file : to.files(Expressions.alwaysTrue())) {
      StoredFile old = sameFields ? before.remove(file.location()) : null;
      if (old == null) {
        came.add(file.data(), live(file));
      } else if (!deletesOf(old).equals(deletesOf(file))) {
        RoaringBitmap was = live(old);
        RoaringBitmap is = live(file);
        went.add(file.data(), RoaringBitmap.andNot(was, is));
        came.add(file.data(), RoaringBitmap.andNot(is, was));
      }
    }
    before.values().forEach(file -> went.add(file.data(), live(file)));
  }

  private RoaringBitmap live(StoredFile file) {
    RoaringBitmap positions = RoaringBitmap.bitmapOfRange(0, file.data().recordCount());
    positions.andNot(live.deleted(to.table(), file));
    return positions;
  }

  private static List<String> deletesOf(StoredFile file) {
    return file.deletes().stream().map(DeleteFile::location).sorted().toList();
  }

  /** Only hashes are sorted; the rows that are left are then read a second time. */
  private void cancel(Selection went, Selection came) {
    try (Sorter gone = new Sorter(workshop);
        Sorter come = new Sorter(workshop)) {
      went.fingerprint(workshop.workers(), gone);
      came.fingerprint(workshop.workers(), come);
      Entries left = gone.walk(KeyRange.ALL);
      Entries right = come.walk(KeyRange.ALL);
      for (boolean more = left.next() && right.next(); more; ) {
        int order = left.compareKey(right.high(), right.low());
        if (order == 0) {
          went.drop(left);
          came.drop(right);
        }
        more = (order > 0 || left.next()) && (order < 0 || right.next());
      }
    }
  }
}
