package dev.landfall.catalog.merge;

import dev.landfall.catalog.index.Sorter;
import dev.landfall.catalog.rows.Bytes;
import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.catalog.rows.Operation;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.catalog.rows.Tuples;
import dev.landfall.catalog.work.Workshop;
import dev.landfall.catalog.write.PartitionedRows;
import java.io.Closeable;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/**
 * A batch's incoming rows, set down in temporary storage. Files fill it side by side, and only the
 * rows of those that are then {@linkplain Input#accept accepted} count, so a file that fails
 * halfway leaves nothing behind.
 */
public final class Stage implements Closeable {
  private static final Types.NestedField ARRIVAL =
      Types.NestedField.required(Integer.MAX_VALUE - 1000, "arrival", Types.LongType.get());

  final Workshop workshop;
  final Table table;
  final Layout layout;
  final RowEntries entries;

  /** The table's columns and then each row's {@link Arrival}. */
  final PartitionedRows rows;

  /** An entry for each row, ranked by arrival, in keyed modes. A delete carries its key. */
  final Sorter changes;

  private final int[] given;
  private final OffsetDateTime loadedAt;
  private final @Nullable Input[] accepted;
  private final long[] firstRows;
  private long size;

  /** For files whose batches have the columns of these names. */
  public Stage(
      Workshop workshop, Table table, Layout layout, List<String> names, int files, long loadedAt) {
    this.workshop = workshop;
    this.table = table;
    this.layout = layout;
    this.loadedAt = DateTimeUtil.timestamptzFromMicros(loadedAt);
    entries = new RowEntries(layout, table.uuid());
    given = layout.fields.stream().mapToInt(field -> names.indexOf(field.name())).toArray();
    rows = new PartitionedRows(workshop, table.spec(), fields());
    changes = new Sorter(workshop);
    accepted = new Input[files];
    firstRows = new long[files];
  }

  /**
   * Starts on the file at this place in the batch.
   *
   * @param time in microseconds: when its versions start, in a history without {@code sequence-by}
   */
  public Input input(int file, String path, long time) {
    return new Input(file, 0, path, DateTimeUtil.timestamptzFromMicros(time));
  }

  List<Types.NestedField> fields() {
    return Stream.concat(layout.fields.stream(), Stream.of(ARRIVAL)).toList();
  }

  /** How many rows the accepted files have. */
  long size() {
    return size;
  }

  boolean counts(long arrival) {
    Input input = accepted[Arrival.file(arrival)];
    return input != null && input.reading == Arrival.reading(arrival);
  }

  /** Numbers the rows that count from 0, without gaps. */
  long numberOf(long arrival) {
    return firstRows[Arrival.file(arrival)] + Arrival.row(arrival);
  }

  List<Input> inputs() {
    return Arrays.stream(accepted).filter(Objects::nonNull).toList();
  }

  static LongColumn arrivals(RowBatch staged) {
    return (LongColumn) staged.column(staged.columns().size() - 1);
  }

  static RowBatch withoutArrivals(RowBatch staged) {
    return new RowBatch(staged.columns().subList(0, staged.columns().size() - 1), staged.size());
  }

  @Override
  public void close() {
    rows.close();
    changes.close();
  }

  /** One reading of one file, on one thread. */
  public final class Input {
    final List<Version> truncates = new ArrayList<>();
    boolean hasPartialRows;

    private final int file;
    private final int reading;
    private final String path;
    private final OffsetDateTime time;
    private int count;

    private Input(int file, int reading, String path, OffsetDateTime time) {
      this.file = file;
      this.reading = reading;
      this.path = path;
      this.time = time;
    }

    /** A fresh start on the same file. */
    public Input again() {
      if (reading + 1 == Arrival.MOST_READINGS) {
        throw new IllegalStateException(path + " was read " + Arrival.MOST_READINGS + " times");
      }
      return new Input(file, reading + 1, path, time);
    }

    public void add(RowBatch values, long[] lines, Operation[] operations) {
      if (count + values.size() < 0) {
        throw new UnfitException(file, "it has more than " + Integer.MAX_VALUE + " rows; split it");
      }
      List<Column> columns = new ArrayList<>();
      for (int i = 0; i < given.length; i++) {
        columns.add(given[i] >= 0 ? values.column(given[i]) : ownColumn(i, values, lines));
      }
      columns.add(arrivalsOf(values, operations));
      RowBatch staged = RowBatch.of(columns);
      if (layout.keyed()) {
        staged = addEntries(staged, operations);
      }
      rows.add(staged);
    }

    /** Makes these rows count. Called on one thread, once reading has ended. */
    public void accept() {
      accepted[file] = this;
      firstRows[file] = size;
      size += count;
    }

    OffsetDateTime time() {
      return time;
    }

    private LongColumn arrivalsOf(RowBatch values, Operation[] operations) {
      List<Column> partial = values.columns().stream().filter(Column::hasAbsent).toList();
      hasPartialRows |= !partial.isEmpty();
      LongColumn arrivals = new LongColumn(ARRIVAL.type(), values.size());
      for (int row = 0; row < values.size(); row++) {
        boolean absent = false;
        for (int i = 0; i < partial.size() && !absent; i++) {
          absent = partial.get(i).isAbsent(row);
        }
        arrivals.addLong(Arrival.of(file, reading, count++, absent, operations[row]));
      }
      return arrivals;
    }

    /** Returns the rows that have a key, which is all but truncates. */
    private RowBatch addEntries(RowBatch staged, Operation[] operations) {
      for (int row = 0; row < staged.size(); row++) {
        if (operations[row] == Operation.TRUNCATE) {
          Bytes order = new Bytes(16);
          Tuples.write(staged, layout.order, row, order);
          truncates.add(Version.sweep(arrivals(staged).getLong(row), order.copy()));
        }
      }
      RowBatch keyed =
          truncates.isEmpty()
              ? staged
              : staged.filter(row -> operations[row] != Operation.TRUNCATE);
      LongColumn arrivals = arrivals(keyed);
      entries.add(
          keyed,
          changes,
          arrivals::getLong,
          (row, key, out) -> {
            if (Arrival.operation(arrivals.getLong(row)) == Operation.DELETE) {
              out.add(key.array(), 0, key.size());
            }
          });
      return keyed;
    }

    private Column ownColumn(int position, RowBatch values, long[] lines) {
      Type type = layout.type(position);
      String name = layout.name(position);
      if (name.equals(OwnColumns.SOURCE_LINE)) {
        LongColumn column = new LongColumn(type, values.size());
        for (int row = 0; row < values.size(); row++) {
          column.addLong(lines[row]);
        }
        return column;
      }
      boolean history = layout.rules.history();
      if (history && position == layout.validFrom && layout.order[0] != position) {
        return values.column(given[layout.order[0]]);
      }
      Object constant =
          switch (name) {
            case OwnColumns.SOURCE_FILE -> path;
            case OwnColumns.LOADED_AT -> loadedAt;
            case OwnColumns.IS_DELETED -> false;
            case OwnColumns.VALID_FROM -> history ? time : null;
            case OwnColumns.IS_CURRENT -> history ? true : null;
            default -> null;
          };
      return Column.repeating(type, constant, values.size());
    }
  }
}
