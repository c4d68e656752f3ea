package dev.landfall.daemon.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.landfall.daemon.typing.JsonNodes;
import dev.landfall.daemon.typing.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds the logical types that Kafka Connect's Avro converter keeps as {@code connect.name}, in an
 * Avro file's schema or a Parquet footer's copy of one. All other values have their types already.
 */
final class AvroConnectSchemas {
  private final Map<String, ConnectSchema> named = new HashMap<>();

  private AvroConnectSchemas() {}

  static ConnectSchema of(String json) {
    byte[] bytes = json.getBytes(UTF_8);
    return json.contains("connect.name")
        ? new AvroConnectSchemas().read(JsonNodes.parse(bytes, 0, bytes.length))
        : ConnectSchema.NONE;
  }

  private ConnectSchema read(Node avro) {
    if (avro instanceof Node.Scalar name) {
      return named.getOrDefault(
          name.text(), named.getOrDefault(simple(name.text()), ConnectSchema.NONE));
    }
    if (avro instanceof Node.Items union) {
      List<ConnectSchema> branches =
          union.values().stream()
              .filter(branch -> !(branch instanceof Node.Scalar name && name.text().equals("null")))
              .map(this::read)
              .toList();
      return branches.size() == 1 ? branches.get(0) : ConnectSchema.NONE;
    }
    if (!(avro instanceof Node.Struct schema)) {
      return ConnectSchema.NONE;
    }
    ConnectSchema logical =
        ConnectSchema.logical(
            ConnectSchema.text(schema, "connect.name"), schema.get("connect.parameters"));
    ConnectSchema read = logical != null ? logical : physical(schema);
    String name = ConnectSchema.text(schema, "name");
    if (!name.isEmpty()) {
      named.put(simple(name), read);
      named.put(
          name.contains(".") ? name : ConnectSchema.text(schema, "namespace") + "." + name, read);
    }
    return read;
  }

  private ConnectSchema physical(Node.Struct schema) {
    if (schema.get("fields") instanceof Node.Items members) {
      Map<String, ConnectSchema> fields = new HashMap<>();
      for (Node field : members.values()) {
        ConnectSchema type =
            field instanceof Node.Struct member ? read(member.get("type")) : ConnectSchema.NONE;
        if (type != ConnectSchema.NONE) {
          fields.put(ConnectSchema.text(field, "name"), type);
        }
      }
      return fields.isEmpty() ? ConnectSchema.NONE : ConnectSchema.struct(fields);
    }
    ConnectSchema element = read(schema.get("items"));
    return element == ConnectSchema.NONE ? element : ConnectSchema.array(element);
  }

  private static String simple(String name) {
    return name.substring(name.lastIndexOf('.') + 1);
  }
}
