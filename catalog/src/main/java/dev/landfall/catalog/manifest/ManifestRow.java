package dev.landfall.catalog.manifest;

import static java.util.Objects.requireNonNull;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.catalog.rows.RowBatch;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * One row of {@code T__files}.
 *
 * @param position its place among its batch's rows
 * @param file null in the one row of a batch that concerns no file
 * @param watermarks JSON: the watermarks that this file moved
 * @param notes JSON, in a batch's last row: what the loader remembers about the table as a whole
 */
public record ManifestRow(
    BatchId batch,
    int position,
    long recordedAt,
    @Nullable FileRecord file,
    @Nullable String watermarks,
    @Nullable String notes) {
  private static final Type LONG = Types.LongType.get();
  private static final Type TEXT = Types.StringType.get();
  private static final Type TIME = Types.TimestampType.withZone();

  static final Schema SCHEMA =
      new Schema(
          required(1, "batch_id", LONG),
          required(2, "batch_sequence", LONG),
          required(3, "parent_batch_id", LONG),
          required(4, "position", LONG),
          required(5, "recorded_at", TIME),
          optional(6, "watermarks", TEXT),
          optional(7, "notes", TEXT),
          optional(8, "path", TEXT),
          optional(9, "status", TEXT),
          optional(10, "reason", TEXT),
          optional(11, "size", LONG),
          optional(12, "modified_at", TIME),
          optional(13, "version_token", TEXT),
          optional(14, "sha256", TEXT),
          optional(15, "settings", TEXT),
          optional(16, "ordered_at", TIME),
          optional(17, "copy_of", TEXT),
          optional(18, "rejected_rows", LONG),
          optional(19, "rejects_since_sequence", LONG),
          optional(20, "loaded_sha256", TEXT),
          optional(21, "loaded_size", LONG),
          optional(22, "loaded_lines", LONG),
          optional(23, "loaded_since", TIME),
          optional(24, "first_turn", LONG),
          optional(25, "turn", LONG),
          optional(26, "taken_away", Types.BooleanType.get()));

  /** Orders the rows of one chain. */
  public long turn() {
    return batch.turnOf(position);
  }

  void addTo(List<Column> columns) {
    Iterator<Column> next = columns.iterator();
    numbers(next, batch.id(), batch.sequence(), batch.parent(), position, recordedAt);
    texts(next, watermarks, notes);
    if (file != null) {
      texts(next, file.path(), file.status().label(), file.reason());
      numbers(next, file.seen().size(), file.seen().modifiedMicros());
      texts(next, file.seen().token(), file.seen().sha256(), file.settings());
      numbers(next, file.place());
      texts(next, file.copyOf());
      numbers(next, file.rejected().rows(), file.rejected().sinceSequence());
      FileRecord.Applied applied = file.applied();
      if (applied != null) {
        texts(next, applied.sha256());
        numbers(
            next,
            applied.size(),
            applied.lines(),
            applied.since(),
            applied.firstTurn(),
            applied.turn(),
            applied.takenAway() ? 1 : 0);
      }
    }
    next.forEachRemaining(Column::addNull);
  }

  private static void numbers(Iterator<Column> next, long... values) {
    for (long value : values) {
      ((LongColumn) next.next()).addLong(value);
    }
  }

  private static void texts(Iterator<Column> next, @Nullable String... values) {
    for (String value : values) {
      next.next().add(value);
    }
  }

  static ManifestRow read(RowBatch rows, int row) {
    Fields in = new Fields(rows.columns().iterator(), row);
    BatchId batch = new BatchId(in.number(), in.number(), in.number());
    int position = (int) in.number();
    long recordedAt = in.number();
    String watermarks = in.text();
    String notes = in.text();
    String path = in.text();
    return new ManifestRow(
        batch, position, recordedAt, path == null ? null : readFile(path, in), watermarks, notes);
  }

  private static FileRecord readFile(String path, Fields in) {
    FileStatus status = FileStatus.valueOf(requireNonNull(in.text()).toUpperCase(Locale.ROOT));
    String reason = in.text();
    FileRecord.Seen seen =
        new FileRecord.Seen(in.number(), in.number(), requireNonNull(in.text()), in.text());
    String settings = requireNonNull(in.text()).intern();
    long place = in.number();
    String copyOf = in.text();
    FileRecord.Rejected rejected = new FileRecord.Rejected(in.number(), in.number());
    String sha256 = in.text();
    // Equal values share one object: a manifest may hold a million of these.
    FileRecord.Applied applied =
        sha256 == null
            ? null
            : new FileRecord.Applied(
                sha256.equals(seen.sha256()) ? requireNonNull(seen.sha256()) : sha256,
                in.number(),
                in.number(),
                in.number(),
                in.number(),
                in.number(),
                in.number() != 0);
    return new FileRecord(
        path,
        status,
        reason,
        seen,
        settings,
        place,
        copyOf,
        rejected.equals(FileRecord.Rejected.NONE) ? FileRecord.Rejected.NONE : rejected,
        applied);
  }

  /** The cells of one row, from left to right. */
  private record Fields(Iterator<Column> columns, int row) {
    long number() {
      return ((LongColumn) columns.next()).getLong(row);
    }

    @Nullable String text() {
      return (String) columns.next().get(row);
    }
  }
}
