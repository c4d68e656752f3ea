package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.merge.Lineages;
import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.daemon.read.Evidence;
import dev.landfall.daemon.read.ReadResult;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** One parcel on its way through a batch. */
final class ParcelJob {
  final int place;
  final Parcel parcel;
  final Readings readings;
  @Nullable Evidence evidence;
  ReadResult.@Nullable Done done;
  int tries;

  /** Null while the parcel is to load. */
  @Nullable FileStatus status;

  @Nullable String reason;

  /** Its last reading, if that reached the end. */
  @Nullable Haul haul;

  ParcelJob(int place, Parcel parcel) {
    this.place = place;
    this.parcel = parcel;
    readings = new Readings(place);
  }

  boolean isAlive() {
    return status == null;
  }

  boolean arrives() {
    return parcel.role().arrives();
  }

  void drop(FileStatus newStatus, String why) {
    status = newStatus;
    reason = why;
  }

  Haul haul() {
    return requireNonNull(haul);
  }

  long rejected() {
    return haul == null ? 0 : haul.rejected();
  }

  /** Starts a reading. */
  Intake intake(Intake.Round round, Supplier<Watermarks.@Nullable Gate> gates, long batchTime) {
    return new Intake(
        round,
        readings,
        parcel.name(),
        parcel.time(),
        gates,
        (input, rows, lines, operations) ->
            input.add(withLineage(rows, lines, batchTime), lines, operations));
  }

  private RowBatch withLineage(RowBatch values, long[] lines, long batchTime) {
    Lineages.Origin origin = parcel.origin();
    List<Column> columns = new ArrayList<>(values.columns());
    if (origin == null) {
      columns.add(times(batchTime, values.size()));
      return RowBatch.of(columns);
    }
    Column numbers = Column.of(Lineages.COLUMNS.get(1).type(), values.size());
    Arrays.stream(lines, 0, values.size()).forEach(line -> numbers.add(line == 0 ? null : line));

    columns.add(Column.repeating(Lineages.COLUMNS.get(0).type(), origin.path(), values.size()));
    columns.add(numbers);
    columns.add(times(origin.loadedAt(), values.size()));
    return RowBatch.of(columns);
  }

  static Column times(@Nullable Long micros, int rows) {
    return Column.repeating(
        Types.TimestampType.withZone(),
        micros == null ? null : DateTimeUtil.timestamptzFromMicros(micros),
        rows);
  }
}
