package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.manifest.Rejects;
import dev.landfall.catalog.merge.Lineages;
import dev.landfall.catalog.merge.Merge;
import dev.landfall.catalog.merge.Staging;
import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.Operation;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.catalog.table.Batch;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.read.Evidence;
import dev.landfall.daemon.read.ReadResult;
import dev.landfall.daemon.read.Reject;
import dev.landfall.daemon.read.RowSink;
import dev.landfall.daemon.read.TypedRows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** One parcel on its way through a batch: takes its rows past the watermark and into the stage. */
final class ParcelJob implements RowSink {
  final int place;
  final Parcel parcel;
  final Readings readings;
  @Nullable Evidence evidence;
  ReadResult.@Nullable Done done;
  int tries;

  /** Null while the parcel is to load. */
  @Nullable FileStatus status;

  @Nullable String reason;
  @Nullable Reject firstReject;

  /** The first value of the column that dates an export. */
  @Nullable Object date;

  long late;

  private long taken;
  private long batchTime;
  private Intake.@Nullable Round round;
  private @Nullable Watermarks watermarks;
  private Watermarks.@Nullable Gate gate;
  private Staging.@Nullable Input input;
  private long reading;
  private long rejected;

  ParcelJob(int place, Parcel parcel) {
    this.place = place;
    this.parcel = parcel;
    readings = new Readings(place);
  }

  boolean isAlive() {
    return status == null;
  }

  void drop(FileStatus newStatus, String why) {
    status = newStatus;
    reason = why;
  }

  /** Readies the job for a reading. */
  void start(Intake.Round next, @Nullable Watermarks marks, long loadedAt) {
    batchTime = loadedAt;

    round = next;
    watermarks = marks;

    restart();
  }

  @Override
  public void restart() {
    reading = readings.next();
    input = readings.input(requireNonNull(round).staging(), parcel.name(), parcel.time());
    rejected = 0;
    gate = watermarks == null ? null : watermarks.gate();
    firstReject = null;
    date = null;
    taken = 0;
    late = 0;
  }

  @Override
  public void accept(TypedRows rows) {
    Intake.Round current = requireNonNull(round);
    current.checkpoint().run();
    int[] kept =
        IntStream.range(0, rows.values().size()).filter(row -> isInTime(rows, row)).toArray();
    if (kept.length == 0) {
      return;
    }
    RowBatch values =
        kept.length == rows.values().size()
            ? rows.values()
            : rows.values().select(kept, kept.length);
    long[] lines = Arrays.stream(kept).mapToLong(rows::line).toArray();
    Operation[] operations =
        Arrays.stream(kept).mapToObj(rows::operation).toArray(Operation[]::new);
    taken +=
        Arrays.stream(operations)
            .filter(asked -> asked == Operation.WRITE || asked == Operation.DELETE)
            .count();
    if (date == null && current.dateColumn() >= 0) {
      date = values.column(current.dateColumn()).get(0);
    }
    if (input == null) {
      throw new BadFileException("its rows have no columns");
    }
    input.add(withLineage(values, lines), lines, operations);
  }

  private boolean isInTime(TypedRows rows, int row) {
    if (gate == null
        || rows.operation(row) != Operation.WRITE
        || !gate.isLate(rows.values(), row)
        || gate.policy() == TableConfig.Late.LOAD) {
      return true;
    }
    if (gate.policy() == TableConfig.Late.SKIP) {
      late++;
    } else {
      reject(
          new Reject(
              rows.line(row), gate.columnName(), gate.reason(rows.values(), row), rows.raw(row)));
    }
    return false;
  }

  private RowBatch withLineage(RowBatch values, long[] lines) {
    Lineages.Origin origin = parcel.origin();
    List<Column> columns = new ArrayList<>(values.columns());
    if (origin == null) {
      columns.add(times(batchTime, lines.length));
      return RowBatch.of(columns);
    }
    Column numbers = Column.of(Lineages.COLUMNS.get(1).type(), lines.length);
    Arrays.stream(lines).forEach(line -> numbers.add(line == 0 ? null : line));

    columns.add(Column.repeating(Lineages.COLUMNS.get(0).type(), origin.path(), lines.length));
    columns.add(numbers);
    columns.add(times(origin.loadedAt(), lines.length));
    return RowBatch.of(columns);
  }

  static Column times(@Nullable Long micros, int rows) {
    return Column.repeating(
        Types.TimestampType.withZone(),
        micros == null ? null : DateTimeUtil.timestamptzFromMicros(micros),
        rows);
  }

  @Override
  public void reject(Reject reject) {
    firstReject = firstReject == null ? reject : firstReject;
    requireNonNull(round)
        .rejects()
        .add(
            reading,
            rejected++,
            new Rejects.Row(
                parcel.name(), reject.line(), reject.column(), reject.reason(), reject.raw()));
  }

  /** Ends a reading that gave all rows, unless too many were rejected. */
  void finish(ReadResult.Done result, TableConfig config) {
    long read = taken + late + rejected() + result.filtered();
    if (firstReject != null
        && (rejected() == read || !config.quality().maxRejects().allows(rejected(), read))) {
      throw new BadFileException(
          rejected()
              + " of its "
              + read
              + " rows are rejected"
              + (rejected() == read ? "" : ", more than max-rejects allows")
              + "; the first is on line "
              + firstReject.line()
              + ": "
              + firstReject.reason()
              + ". See `landfall rejects "
              + config.name()
              + "`");
    }
    done = result;
    if (watermarks != null) {
      watermarks.advance(moved());
    }
  }

  long rejected() {
    return rejected;
  }

  Map<String, String> moved() {
    return gate == null ? Map.of() : gate.moved();
  }

  void keepRows(Merge merge) {
    if (input != null) {
      merge.accept(input.receipt());
    }
  }

  void keepRejects(Batch batch, long most) {
    batch.rejects().keep(reading, Math.min(most, rejected));
  }
}
