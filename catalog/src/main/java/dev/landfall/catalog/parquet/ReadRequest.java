package dev.landfall.catalog.parquet;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * What to take from a file.
 *
 * @param constants values by field id, as Iceberg's generic readers take them
 * @param wanted the positions that matter, or null if all do
 */
record ReadRequest(
    List<Types.NestedField> fields,
    @Nullable NameMapping mapping,
    Map<Integer, ?> constants,
    @Nullable RoaringBitmap wanted) {
  /** The first wanted position at or after this one, or {@link Long#MAX_VALUE}. */
  long nextWanted(long position) {
    if (wanted == null) {
      return position;
    }
    long next = position > 0xFFFF_FFFFL ? -1 : wanted.nextValue((int) position);
    return next < 0 ? Long.MAX_VALUE : next;
  }
}
