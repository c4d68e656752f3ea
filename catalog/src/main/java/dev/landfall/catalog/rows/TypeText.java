package dev.landfall.catalog.rows;

import java.util.stream.Collectors;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Types as the configuration spells them: without field ids, which mean nothing to the user. */
public final class TypeText {
  private TypeText() {}

  public static String of(Type type) {
    if (type instanceof Types.StructType struct) {
      return struct.fields().stream()
          .map(field -> field.name() + ": " + of(field.type()))
          .collect(Collectors.joining(", ", "struct<", ">"));
    }
    if (type instanceof Types.ListType list) {
      return "list<" + of(list.elementType()) + ">";
    }
    if (type instanceof Types.MapType map) {
      return "map<" + of(map.keyType()) + ", " + of(map.valueType()) + ">";
    }
    return type.toString().replace(" ", "");
  }
}
