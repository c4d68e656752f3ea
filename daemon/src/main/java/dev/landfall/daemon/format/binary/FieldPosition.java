package dev.landfall.daemon.format.binary;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Where a value sits in a file's schema, with the makings of the nested types around it.
 *
 * @param path dotted names from the top, for messages; empty for the record itself
 */
record FieldPosition(LimitChecker audit, String path, int depth) {
  /** What an element counts for against the size of a field, besides its text or bytes. */
  private static final int ELEMENT_BYTES = 8;

  FieldPosition {
    LimitChecker.limitNesting(depth - 1);
  }

  static FieldPosition root(LimitChecker audit) {
    return new FieldPosition(audit, "", 0);
  }

  /** The field for a branch of a union, named as Spark names it. */
  static String memberName(int position) {
    return "member" + position;
  }

  FieldPosition child(String name) {
    return new FieldPosition(audit, depth == 0 ? name : path + "." + name, depth + 1);
  }

  FieldPosition element() {
    return new FieldPosition(audit, path, depth + 1);
  }

  /** Every field is optional, since a defect leaves a null. */
  Types.NestedField field(String name, Type type) {
    return Types.NestedField.optional(audit.nextId(), name, type);
  }

  Type listOf(Type element) {
    return Types.ListType.ofOptional(audit.nextId(), element);
  }

  Type mapOf(Type key, Type value) {
    return Types.MapType.ofOptional(audit.nextId(), audit.nextId(), key, value);
  }

  Record newRecord(GenericRecord template) {
    audit.charge(path, (long) ELEMENT_BYTES * (template.size() + 1));
    return template.copy();
  }

  void add(List<@Nullable Object> list, @Nullable Object element) {
    audit.charge(path, ELEMENT_BYTES);
    list.add(element);
  }

  void put(Map<Object, @Nullable Object> map, @Nullable Object key, @Nullable Object value) {
    audit.charge(path, 2 * ELEMENT_BYTES);
    if (key == null) {
      audit.defect(path, "a map has a null key");
    } else if (map.containsKey(key)) {
      audit.defect(path, "a map has the same key twice");
    } else {
      map.put(key, value);
    }
  }
}
