package dev.landfall.catalog.merge;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.catalog.scan.LiveRows;
import dev.landfall.catalog.scan.StoredFile;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.roaringbitmap.RoaringBitmap;

/**
 * Adds every row, and takes out the rows of files that were corrected or withdrawn.
 *
 * @param withdrawn for each such path, the earliest {@code _loaded_at} of its rows, in microseconds
 */
public record Append(Map<String, Long> withdrawn) implements Eviction {
  /** Iceberg stops pruning files by an {@code IN} of more than 200 values. */
  private static final int PATHS_PER_SCAN = 200;

  @Override
  public RoaringBitmap leaving(Table table, StoredFile file, LiveRows live) {
    Schema lineage = table.schema().select(OwnColumns.SOURCE_FILE, OwnColumns.LOADED_AT);
    int pathColumn = lineage.columns().indexOf(lineage.findField(OwnColumns.SOURCE_FILE));
    RoaringBitmap leaving = new RoaringBitmap();
    live.read(
        table,
        file,
        lineage,
        (rows, positions) -> {
          LongColumn loadedAt = (LongColumn) rows.column(1 - pathColumn);
          for (int row = 0; row < rows.size(); row++) {
            Object path = rows.column(pathColumn).get(row);
            Long since = path == null ? null : withdrawn.get(path.toString());
            if (since != null && loadedAt.getLong(row) >= since) {
              leaving.add(positions[row]);
            }
          }
        });
    return leaving;
  }

  @Override
  public List<StoredFile> candidates(Table table) {
    List<String> paths = withdrawn.keySet().stream().sorted().toList();
    Map<String, StoredFile> files = new LinkedHashMap<>();
    for (int from = 0; from < paths.size(); from += PATHS_PER_SCAN) {
      List<String> some = paths.subList(from, Math.min(paths.size(), from + PATHS_PER_SCAN));
      long since =
          some.stream().mapToLong(path -> requireNonNull(withdrawn.get(path))).min().orElseThrow();
      Expression filter =
          Expressions.and(
              Expressions.in(OwnColumns.SOURCE_FILE, some),
              Expressions.greaterThanOrEqual(OwnColumns.LOADED_AT, since));
      StoredFile.matching(table, filter).forEach(file -> files.put(file.location(), file));
    }
    return List.copyOf(files.values());
  }
}
