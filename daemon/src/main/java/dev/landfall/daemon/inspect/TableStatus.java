package dev.landfall.daemon.inspect;

import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.rows.ValueText;
import dev.landfall.catalog.table.ManagedTable;
import dev.landfall.daemon.files.FileOrder;
import dev.landfall.daemon.load.LoadState;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * How a table stands.
 *
 * @param rows live rows; for a history or under soft deletes, only the current ones
 * @param troubled the failed and held files
 */
public record TableStatus(
    TableIdentifier table,
    long rows,
    @Nullable Long snapshotId,
    @Nullable Instant committedAt,
    @Nullable String watermark,
    Map<String, Long> files,
    List<FileRecord> troubled,
    List<String> drift) {
  /** Of a table that has not been created yet. */
  public static TableStatus empty(TableIdentifier table) {
    return new TableStatus(table, 0, null, null, null, count(List.of()), List.of(), List.of());
  }

  public static TableStatus of(ManagedTable table) {
    Snapshot snapshot = table.snapshot();
    Collection<FileRecord> files = table.manifest().files();
    List<FileRecord> troubled =
        files.stream()
            .filter(file -> file.status().needsAttention())
            .sorted(Comparator.comparing(FileRecord::path, FileOrder::compareNames))
            .toList();
    return new TableStatus(
        table.name(),
        table.countCurrentRows(),
        snapshot == null ? null : snapshot.snapshotId(),
        snapshot == null ? null : Instant.ofEpochMilli(snapshot.timestampMillis()),
        table.cursor().watermark(),
        count(files),
        troubled,
        LoadState.of(table.manifest().notes()).drift());
  }

  /**
   * How far a watermark is behind the clock; null if there is none, or it is not a time. Times
   * without a zone count as UTC.
   */
  public static @Nullable Duration lag(@Nullable String watermark, Instant now) {
    if (watermark == null) {
      return null;
    }
    Object time =
        ValueText.parse(
            Types.TimestampType.withZone(),
            watermark.contains("T") && !watermark.endsWith("Z") ? watermark + "Z" : watermark);
    return time instanceof OffsetDateTime then ? Duration.between(then.toInstant(), now) : null;
  }

  /** A length of time in its two largest units, as {@code 3h 20m}. */
  public static String spell(Duration time) {
    long seconds = time.abs().toSeconds();
    String sign = time.isNegative() && seconds > 0 ? "-" : "";
    if (seconds < 60) {
      return sign + seconds + "s";
    }
    if (seconds < 3600) {
      return sign + seconds / 60 + "m " + seconds % 60 + "s";
    }
    return sign
        + (seconds < 86_400
            ? seconds / 3600 + "h " + seconds / 60 % 60 + "m"
            : seconds / 86_400 + "d " + seconds / 3600 % 24 + "h");
  }

  private static Map<String, Long> count(Collection<FileRecord> files) {
    Map<String, Long> counts = new LinkedHashMap<>();
    for (FileStatus status : FileStatus.values()) {
      counts.put(status.label(), 0L);
    }
    files.forEach(file -> counts.merge(file.status().label(), 1L, Long::sum));
    return counts;
  }
}
