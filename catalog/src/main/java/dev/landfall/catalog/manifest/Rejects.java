package dev.landfall.catalog.manifest;

import static java.util.Objects.requireNonNull;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import dev.landfall.catalog.commit.Cursor;
import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.catalog.work.Workshop;
import dev.landfall.catalog.write.PartitionedRows;
import dev.landfall.catalog.write.TableWriter;
import dev.landfall.catalog.write.WriteListener;
import java.io.Closeable;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** The rows that were kept aside, in {@code T__rejects}. */
public final class Rejects {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "batch_id", Types.LongType.get()),
          required(2, "batch_sequence", Types.LongType.get()),
          required(3, "rejected_at", Types.TimestampType.withZone()),
          required(4, "path", Types.StringType.get()),
          required(5, "line", Types.LongType.get()),
          optional(6, "column", Types.StringType.get()),
          required(7, "reason", Types.StringType.get()),
          required(8, "raw", Types.StringType.get()));

  /** A rejected row; {@code column} is null where no one column is at fault. */
  public record Row(String path, long line, @Nullable String column, String reason, String raw) {}

  private final Workshop workshop;
  private final SideTable side;

  public Rejects(Catalog catalog, Workshop workshop, TableIdentifier main) {
    this.workshop = workshop;
    side = new SideTable(catalog, workshop, main, "rejects", SCHEMA);
  }

  public SideTable side() {
    return side;
  }

  /** Reads the rejected rows of the current version of each file that passes the test. */
  public void read(
      Cursor cursor, Manifest manifest, Predicate<String> paths, Consumer<Row> receiver) {
    Table table = Extent.open(side, cursor);
    long since =
        manifest.files().stream()
            .filter(file -> paths.test(file.path()))
            .mapToLong(file -> file.rejected().sinceSequence())
            .min()
            .orElse(Long.MAX_VALUE);
    if (table == null) {
      return;
    }
    side.read(
        table,
        Expressions.greaterThanOrEqual("batch_sequence", since),
        SCHEMA,
        rows -> {
          for (int i = 0; i < rows.size(); i++) {
            String path = text(rows, 3, i);
            FileRecord file = manifest.file(path);
            if (file != null
                && paths.test(path)
                && manifest.holds(number(rows, 0, i))
                && number(rows, 1, i) >= file.rejected().sinceSequence()) {
              receiver.accept(
                  new Row(
                      path,
                      number(rows, 4, i),
                      (String) rows.column(5).get(i),
                      text(rows, 6, i),
                      text(rows, 7, i)));
            }
          }
        });
  }

  public Pending gather(BatchId batch, long rejectedAt) {
    return new Pending(batch, rejectedAt);
  }

  private static long number(RowBatch rows, int column, int row) {
    return ((LongColumn) rows.column(column)).getLong(row);
  }

  private static String text(RowBatch rows, int column, int row) {
    return (String) requireNonNull(rows.column(column).get(row));
  }

  /**
   * The rejects of a batch. A file may be read several times, so those of each reading are kept or
   * left as one. Thread-safe.
   */
  public final class Pending implements Closeable {
    private final BatchId batch;
    private final long rejectedAt;
    private final PartitionedRows gathered =
        side.gather(
            required(100, "reading", Types.LongType.get()),
            required(101, "number", Types.LongType.get()));
    private final Map<Long, Long> kept = new ConcurrentHashMap<>();
    private final AtomicLong readings = new AtomicLong();

    private Pending(BatchId batch, long rejectedAt) {
      this.batch = batch;
      this.rejectedAt = rejectedAt;
    }

    /** The rejects of one reading of one file. */
    public final class Reading {
      private final long id = readings.incrementAndGet();
      private long count;

      public void add(Row row) {
        OffsetDateTime time = DateTimeUtil.timestamptzFromMicros(rejectedAt);
        List<@Nullable Object> values =
            Arrays.asList(
                batch.id(),
                batch.sequence(),
                time,
                row.path(),
                row.line(),
                row.column(),
                row.reason(),
                row.raw(),
                id,
                count++);
        List<Column> columns = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
          Column column =
              Column.of(
                  i < SCHEMA.columns().size()
                      ? SCHEMA.columns().get(i).type()
                      : Types.LongType.get(),
                  1);
          column.add(values.get(i));
          columns.add(column);
        }
        gathered.add(RowBatch.of(columns));
      }

      public long count() {
        return count;
      }

      /** Has the batch store the first so many of these rows. */
      public void keep(long most) {
        if (count > 0) {
          kept.put(id, most);
        }
      }
    }

    public Reading reading() {
      return new Reading();
    }

    public void write(Cursor cursor, Map<String, String> uuids) {
      if (kept.isEmpty()) {
        return;
      }
      int width = SCHEMA.columns().size();
      Extent.append(
          side,
          cursor,
          uuids,
          table ->
              new TableWriter(workshop, table, WriteListener.NONE)
                  .write(
                      gathered,
                      rows ->
                          new RowBatch(rows.columns().subList(0, width), rows.size())
                              .filter(
                                  row ->
                                      number(rows, width + 1, row)
                                          < kept.getOrDefault(number(rows, width, row), 0L))));
    }

    @Override
    public void close() {
      gathered.close();
    }
  }
}
