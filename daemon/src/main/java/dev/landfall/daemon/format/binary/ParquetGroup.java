package dev.landfall.daemon.format.binary;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Assembles a nested value. The levels of its first leaf tell its shape; a null or empty value
 * takes one entry in each of its leaves.
 */
abstract sealed class ParquetGroup implements ParquetNode {
  final FieldPosition place;
  final ParquetLeaf first;
  private final Type type;
  private final List<ParquetLeaf> leaves;

  /** The definition level from which a struct is not null, or a list or map has entries. */
  private final int definition;

  ParquetGroup(FieldPosition place, Type type, List<ParquetLeaf> leaves, int definition) {
    this.place = place;
    this.type = type;
    this.leaves = leaves;
    this.definition = definition;
    first = leaves.get(0);
  }

  @Override
  public final Type type() {
    return type;
  }

  @Override
  public final @Nullable Object next() {
    int level = first.definitionLevel();
    if (level >= definition) {
      return filled();
    }
    for (ParquetLeaf leaf : leaves) {
      leaf.skipNull(level);
    }
    return level == definition - 1 ? empty() : null;
  }

  abstract Object filled();

  abstract @Nullable Object empty();

  static final class Struct extends ParquetGroup {
    private final GenericRecord template;
    private final List<ParquetNode> members;

    Struct(
        FieldPosition place,
        List<ParquetLeaf> leaves,
        int definition,
        Types.StructType type,
        List<ParquetNode> members) {
      super(place, type, leaves, definition);
      this.members = members;
      template = GenericRecord.create(type);
    }

    @Override
    Object filled() {
      Record record = place.newRecord(template);
      for (int i = 0; i < members.size(); i++) {
        record.set(i, members.get(i).next());
      }
      return record;
    }

    @Override
    @Nullable Object empty() {
      return null;
    }
  }

  static final class ListOf extends ParquetGroup {
    private final int repetition;
    private final ParquetNode element;

    ListOf(
        FieldPosition place,
        List<ParquetLeaf> leaves,
        int definition,
        int repetition,
        ParquetNode element) {
      super(place, place.listOf(element.type()), leaves, definition);
      this.repetition = repetition;
      this.element = element;
    }

    @Override
    Object filled() {
      List<@Nullable Object> list = new ArrayList<>();
      do {
        place.add(list, element.next());
      } while (first.repeatsAt(repetition));
      return list;
    }

    @Override
    Object empty() {
      return List.of();
    }
  }

  static final class MapOf extends ParquetGroup {
    private final int repetition;
    private final ParquetNode key;
    private final ParquetNode value;

    MapOf(
        FieldPosition place,
        List<ParquetLeaf> leaves,
        int definition,
        int repetition,
        ParquetNode key,
        ParquetNode value) {
      super(place, place.mapOf(key.type(), value.type()), leaves, definition);
      this.repetition = repetition;
      this.key = key;
      this.value = value;
    }

    @Override
    Object filled() {
      Map<Object, @Nullable Object> map = new LinkedHashMap<>();
      do {
        place.put(map, key.next(), value.next());
      } while (first.repeatsAt(repetition));
      return map;
    }

    @Override
    Object empty() {
      return Map.of();
    }
  }
}
