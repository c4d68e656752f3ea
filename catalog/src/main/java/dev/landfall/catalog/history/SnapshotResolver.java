package dev.landfall.catalog.history;

import dev.landfall.catalog.error.UsageException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Finds the snapshot that a user means by a tag, a snapshot id or a time. */
public final class SnapshotResolver {
  private SnapshotResolver() {}

  /** A tag goes first, so that one named like a date can be reached. */
  public static Snapshot resolve(String name, Table table, String text) {
    Snapshot named = named(table, text);
    if (named != null) {
      return named;
    }
    Instant time = time(text);
    if (time == null) {
      throw unknown(List.of(name), text);
    }
    return at(name, table, time);
  }

  /** The snapshot of this tag, branch or id; null if the table has none. */
  public static @Nullable Snapshot named(Table table, String text) {
    SnapshotRef ref = table.refs().get(text);
    if (ref != null) {
      return table.snapshot(ref.snapshotId());
    }
    for (Snapshot snapshot : table.snapshots()) {
      if (Long.toString(snapshot.snapshotId()).equals(text)) {
        return snapshot;
      }
    }
    return null;
  }

  /** An ISO 8601 time, in UTC unless it has an offset, or the start of a day; else null. */
  public static @Nullable Instant time(String text) {
    String iso = text.strip().replaceFirst(" ", "T");
    String ending = !iso.contains("T") ? "T00:00Z" : iso.matches(".*T[\\d:.]+") ? "Z" : "";
    try {
      return OffsetDateTime.parse(iso + ending).toInstant();
    } catch (DateTimeException e) {
      return null;
    }
  }

  /** The snapshot that was current at this time. */
  public static Snapshot at(String name, Table table, Instant time) {
    Snapshot found = null;
    for (HistoryEntry entry : table.history()) {
      if (!Instant.ofEpochMilli(entry.timestampMillis()).isAfter(time)) {
        found = table.snapshot(entry.snapshotId());
      }
    }
    if (found == null) {
      String start =
          table.history().isEmpty()
              ? "it has no history yet"
              : "its history starts at "
                  + Instant.ofEpochMilli(table.history().get(0).timestampMillis());
      throw new UsageException(
          "%s has no snapshot from %s or earlier: %s. See `landfall snapshots %s`."
              .formatted(name, time, start, name));
    }
    return found;
  }

  public static UsageException unknown(List<String> tables, String text) {
    return new UsageException(
        "'%s' is no snapshot id or tag of %s, and no time like 2024-06-30T18:00:00Z. It may have expired; see `landfall snapshots %s`."
            .formatted(text, String.join(" or ", tables), tables.get(0)));
  }
}
