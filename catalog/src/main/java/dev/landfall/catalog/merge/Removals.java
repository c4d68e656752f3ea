package dev.landfall.catalog.merge;

import dev.landfall.catalog.scan.StoredFile;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/** The live rows that are to leave a table, by file and position. Thread-safe. */
public final class Removals {
  /** Some live rows of one file. */
  record Rows(StoredFile file, RoaringBitmap positions) {}

  private final Map<String, Rows> byLocation = new LinkedHashMap<>();

  synchronized void add(StoredFile file, RoaringBitmap positions) {
    if (!positions.isEmpty()) {
      byLocation
          .computeIfAbsent(file.location(), unused -> new Rows(file, new RoaringBitmap()))
          .positions()
          .or(positions);
    }
  }

  synchronized long count() {
    return byLocation.values().stream()
        .mapToLong(rows -> rows.positions().getLongCardinality())
        .sum();
  }

  synchronized List<Rows> all() {
    return List.copyOf(byLocation.values());
  }
}
