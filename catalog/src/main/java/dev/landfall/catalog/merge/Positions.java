package dev.landfall.catalog.merge;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Some stored rows, by the place of their file and their position in it. Not thread-safe. */
final class Positions {
  private final @Nullable RoaringBitmap[] byFile;

  Positions(int files) {
    byFile = new RoaringBitmap[files];
  }

  void add(Version stored) {
    RoaringBitmap positions = byFile[stored.file];
    if (positions == null) {
      positions = new RoaringBitmap();
      byFile[stored.file] = positions;
    }
    positions.add(stored.position);
  }

  RoaringBitmap of(int file) {
    return Objects.requireNonNullElseGet(byFile[file], RoaringBitmap::new);
  }
}
