package dev.landfall.catalog.rows;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Structs, lists and maps, as Iceberg's generic {@code Record}, {@code List} and {@code Map}.
 * Struct fields are found by position, so the field ids inside a value's own type play no part.
 */
public final class NestedColumn extends Column {
  private final List<@Nullable Object> values;
  private long bytes;

  public NestedColumn(Type type, int capacity) {
    super(type);
    values = new ArrayList<>(capacity);
  }

  @Override
  public long bytes() {
    return bytes;
  }

  @Override
  void addPlaceholder() {
    append(null);
  }

  @Override
  Object box(int row) {
    return requireNonNull(values.get(row));
  }

  @Override
  void unbox(Object value) {
    append(value);
  }

  @Override
  void copy(Column other, int row) {
    append(other.get(row));
  }

  @Override
  void copy(Column other, int[] rows, int from, int to) {
    for (int i = from; i < to; i++) {
      copy(other, rows[i]);
    }
  }

  private void append(@Nullable Object value) {
    values.add(value);
    bytes += weight(value);
    size++;
  }

  private static long weight(@Nullable Object value) {
    long weight = 32;
    if (value instanceof CharSequence text) {
      weight += 16 + text.length();
    } else if (value instanceof ByteBuffer buffer) {
      weight += buffer.remaining();
    } else if (value instanceof StructLike struct) {
      for (int i = 0; i < struct.size(); i++) {
        weight += weight(struct.get(i, Object.class));
      }
    } else if (value instanceof Collection<?> elements) {
      for (Object element : elements) {
        weight += weight(element);
      }
    } else if (value instanceof Map<?, ?> map) {
      weight += weight(map.keySet()) + weight(map.values());
    }
    return weight;
  }
}
