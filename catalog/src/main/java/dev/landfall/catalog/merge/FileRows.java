package dev.landfall.catalog.merge;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.manifest.RowSpan;
import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.catalog.scan.LiveRows;
import dev.landfall.catalog.scan.StoredFile;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.roaringbitmap.RoaringBitmap;

/** The stored rows of some files, by their {@code _source_file} and {@code _loaded_at}. */
public record FileRows(Map<String, List<RowSpan>> byPath) {
  /** Iceberg stops pruning files by an {@code IN} of more than 200 values. */
  private static final int PATHS_PER_SCAN = 200;

  /** Takes some rows of one span. */
  public interface Receiver {
    void accept(RowSpan span, RowBatch rows, int[] positions);
  }

  public static FileRows of(Collection<RowSpan> spans) {
    return new FileRows(spans.stream().collect(Collectors.groupingBy(RowSpan::path)));
  }

  /** The data files that may hold some. */
  public List<StoredFile> candidates(Table table) {
    List<String> paths = byPath.keySet().stream().sorted().toList();
    Map<String, StoredFile> files = new LinkedHashMap<>();
    for (int from = 0; from < paths.size(); from += PATHS_PER_SCAN) {
      List<String> some = paths.subList(from, Math.min(paths.size(), from + PATHS_PER_SCAN));
      long since =
          some.stream()
              .flatMap(path -> requireNonNull(byPath.get(path)).stream())
              .mapToLong(RowSpan::since)
              .min()
              .orElseThrow();
      Expression filter =
          Expressions.and(
              Expressions.in(SystemColumns.SOURCE_FILE, some),
              Expressions.greaterThanOrEqual(SystemColumns.LOADED_AT, since));
      StoredFile.matching(table, filter).forEach(file -> files.put(file.location(), file));
    }
    return List.copyOf(files.values());
  }

  /** Reads those of a data file's live rows. The projection must have the two columns. */
  public void read(
      Table table, StoredFile file, LiveRows live, Schema projection, Receiver receiver) {
    int paths = projection.columns().indexOf(projection.findField(SystemColumns.SOURCE_FILE));
    int times = projection.columns().indexOf(projection.findField(SystemColumns.LOADED_AT));
    live.read(
        table,
        file,
        projection,
        (rows, positions) -> {
          Map<RowSpan, RoaringBitmap> found = new LinkedHashMap<>();
          LongColumn loadedAt = (LongColumn) rows.column(times);
          for (int row = 0; row < rows.size(); row++) {
            Object path = rows.column(paths).get(row);
            for (RowSpan span : byPath.getOrDefault(String.valueOf(path), List.of())) {
              if (path != null && span.covers(loadedAt.getLong(row))) {
                found.computeIfAbsent(span, unused -> new RoaringBitmap()).add(row);
              }
            }
          }
          found.forEach(
              (span, bitmap) -> {
                int[] some = bitmap.toArray();
                receiver.accept(
                    span,
                    some.length == rows.size() ? rows : rows.select(some, some.length),
                    Arrays.stream(some).map(row -> positions[row]).toArray());
              });
        });
  }
}
