package dev.landfall.daemon.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.landfall.catalog.rows.Operation;
import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.format.RawBatch;
import dev.landfall.daemon.typing.JsonNodes;
import dev.landfall.daemon.typing.NameRules;
import dev.landfall.daemon.typing.Node;
import dev.landfall.daemon.typing.Values;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Opens the envelopes of one file of Debezium's change events. */
public final class Debezium {
  private static final String PLACEHOLDER = "__debezium_unavailable_value";
  private static final String ENCODED_PLACEHOLDER =
      Base64.getEncoder().encodeToString(PLACEHOLDER.getBytes(UTF_8));
  private static final Set<String> NOT_ORDERING = Set.of("before", "after", "op");

  private final List<String> sequenceBy;
  private final Set<String> ordering = new LinkedHashSet<>();
  private byte[] schemaText = {};
  private ConnectSchema schema = ConnectSchema.NONE;

  public Debezium(List<String> sequenceBy) {
    this.sequenceBy = sequenceBy;
  }

  /** The batch's events, without tombstones and messages, which change no row. */
  public List<Event> events(RawBatch batch) {
    List<Event> events = new ArrayList<>(batch.size());
    List<String> names = List.copyOf(batch.names());
    List<Values> columns =
        IntStream.range(0, names.size()).mapToObj(i -> Values.of(batch.column(i))).toList();
    for (int row = 0; row < batch.size(); row++) {
      String defect = batch.defect(row);
      Event event = defect == null ? record(row, names, columns) : Event.rejected(row, defect);
      if (event != null) {
        events.add(event);
      }
    }
    return events;
  }

  /** The columns so far that come from the envelopes rather than from their rows. */
  public Set<String> envelopeColumns() {
    return ordering;
  }

  private @Nullable Event record(int row, List<String> names, List<Values> columns) {
    int payload = names.indexOf("payload");
    if (payload < 0 || columns.get(payload).isAbsent(row)) {
      return envelope(
          row,
          new Node.Struct(names, columns.stream().map(column -> column.node(row)).toList()),
          ConnectSchema.NONE);
    }
    if (columns.get(payload).isBlank(row)) {
      return null;
    }
    int described = names.indexOf("schema");
    return columns.get(payload).node(row) instanceof Node.Struct envelope
        ? envelope(
            row, envelope, described < 0 ? ConnectSchema.NONE : schema(columns.get(described), row))
        : Event.rejected(row, "the payload is not a Debezium envelope");
  }

  /** Every record repeats the schema, so it is parsed only when it differs from the last. */
  private ConnectSchema schema(Values column, int row) {
    if (column.isBlank(row) || !(column instanceof Values.Text text)) {
      return ConnectSchema.NONE;
    }
    Cells cells = text.cells();
    if (!Arrays.equals(
        schemaText, 0, schemaText.length, cells.buffer(), cells.start(row), cells.end(row))) {
      schemaText = Arrays.copyOfRange(cells.buffer(), cells.start(row), cells.end(row));
      schema = ConnectSchema.of(column.node(row));
    }
    return schema;
  }

  private @Nullable Event envelope(int row, Node.Struct envelope, ConnectSchema described) {
    if (envelope.get("op") instanceof Node.Blank) {
      return Event.rejected(
          row,
          "the record has no `op`, so it is not a Debezium change event; for flattened events use `cdc: {op-column: ...}` or `cdc: {deleted-column: ...}`");
    }
    String op = JsonNodes.text(envelope.get("op"));
    return switch (op) {
      case "c", "r", "u" -> change(row, Operation.WRITE, envelope, "after", described);
      case "d" -> change(row, Operation.DELETE, envelope, "before", described);
      case "t" -> ordered(row, Operation.TRUNCATE, Event.NO_FIELDS, Map.of(), envelope);
      case "m" -> null;
      default ->
          Event.rejected(row, "unknown operation '" + op + "'; Debezium's are c, r, u, d and t");
    };
  }

  private Event change(
      int row, Operation operation, Node.Struct envelope, String side, ConnectSchema described) {
    if (!(document(envelope.get(side)) instanceof Node.Struct image)) {
      return Event.rejected(row, "the event has no row in `" + side + "`, and so no key");
    }
    ConnectSchema columns = described.field(side);
    List<Node> values = new ArrayList<>(image.values().size());
    for (int i = 0; i < image.names().size(); i++) {
      Node value = image.values().get(i);
      values.add(
          isPlaceholder(value)
              ? Node.Blank.UNCHANGED
              : columns.field(image.names().get(i)).decode(value));
    }
    return ordered(
        row, operation, new Node.Struct(image.names(), values), columns.fieldTypes(), envelope);
  }

  /** The MongoDB connector sends its documents as JSON in a string. */
  private static Node document(Node image) {
    if (image instanceof Node.Scalar scalar) {
      byte[] json = scalar.text().getBytes(UTF_8);
      return JsonNodes.parse(json, 0, json.length);
    }
    return image;
  }

  /**
   * Adds the envelope's fields that {@code sequence-by} names, unless the row has such a column.
   */
  private Event ordered(
      int row,
      Operation operation,
      Node.Struct image,
      Map<String, Type> types,
      Node.Struct envelope) {
    Node.Struct fields = image;
    for (String name : sequenceBy) {
      Node value = NOT_ORDERING.contains(name) ? Node.Blank.ABSENT : lookUp(envelope, name);
      if (value != Node.Blank.ABSENT && NameRules.find(image.names(), name) < 0) {
        ordering.add(NameRules.normalize(name));
        fields =
            new Node.Struct(
                Stream.concat(fields.names().stream(), Stream.of(NameRules.normalize(name)))
                    .toList(),
                Stream.concat(fields.values().stream(), Stream.of(value)).toList());
      }
    }
    return new Event(row, operation, fields, types, null);
  }

  private static Node lookUp(Node node, String path) {
    if (!(node instanceof Node.Struct struct)) {
      return Node.Blank.ABSENT;
    }
    int dot = path.indexOf('.');
    int position = NameRules.find(struct.names(), dot < 0 ? path : path.substring(0, dot));
    Node found = position < 0 ? Node.Blank.ABSENT : struct.values().get(position);
    return dot < 0 ? found : lookUp(found, path.substring(dot + 1));
  }

  /** In a binary column the placeholder comes encoded, and in an array as its only element. */
  private static boolean isPlaceholder(Node value) {
    if (value instanceof Node.Items items) {
      return items.values().size() == 1 && isPlaceholder(items.values().get(0));
    }
    if (value instanceof Node.Scalar
        || (value instanceof Node.Typed typed
            && (typed.value() instanceof String || typed.value() instanceof ByteBuffer))) {
      String text = JsonNodes.text(value);
      return text.equals(PLACEHOLDER) || text.equals(ENCODED_PLACEHOLDER);
    }
    return false;
  }
}
