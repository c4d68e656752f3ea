package dev.landfall.daemon.cdc;

import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.typing.JsonNodes;
import dev.landfall.daemon.typing.Node;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/**
 * One node of the Kafka Connect schema that comes with an envelope, and how to decode its values.
 */
final class ConnectSchema {
  /** Leaves values as the JSON has them. */
  static final ConnectSchema NONE = new ConnectSchema(null, node -> node, Map.of());

  private static final String CONNECT = "org.apache.kafka.connect.data.";
  private static final String TIME = "io.debezium.time.";
  private static final int MAX_PRECISION = 38;

  private final @Nullable Type type;
  private final UnaryOperator<Node> decoder;
  private final Map<String, ConnectSchema> fields;
  private final Map<String, Type> fieldTypes = new HashMap<>();

  private ConnectSchema(
      @Nullable Type type, UnaryOperator<Node> decoder, Map<String, ConnectSchema> fields) {
    this.type = type;
    this.decoder = decoder;
    this.fields = fields;
    fields.forEach(
        (name, field) -> {
          if (field.type != null) {
            fieldTypes.put(name, field.type);
          }
        });
  }

  static ConnectSchema of(Node node) {
    if (!(node instanceof Node.Struct schema)) {
      return NONE;
    }
    return switch (text(schema, "name")) {
      case CONNECT + "Decimal" -> decimal(schema.get("parameters"));
      case "io.debezium.data.VariableScaleDecimal" ->
          new ConnectSchema(
              null,
              value ->
                  spelt(unscaled(text(value, "value"), Integer.parseInt(text(value, "scale")))),
              Map.of());
      case CONNECT + "Date", TIME + "Date" ->
          leaf(Types.DateType.get(), text -> LocalDate.ofEpochDay(Integer.parseInt(text)));
      case CONNECT + "Time", TIME + "Time" -> time(millis -> Math.multiplyExact(millis, 1000L));
      case TIME + "MicroTime" -> time(micros -> micros);
      case TIME + "NanoTime" -> time(nanos -> nanos / 1000);
      case CONNECT + "Timestamp", TIME + "Timestamp" ->
          timestamp(millis -> Math.multiplyExact(millis, 1000L));
      case TIME + "MicroTimestamp" -> timestamp(micros -> micros);
      case TIME + "NanoTimestamp" -> timestamp(nanos -> Math.floorDiv(nanos, 1000L));
      case TIME + "ZonedTimestamp" ->
          leaf(Types.TimestampType.withZone(), text -> zoned(OffsetDateTime.parse(text)));
      // These end in Z although they have no zone.
      case TIME + "IsoDate" ->
          leaf(Types.DateType.get(), text -> LocalDate.parse(text.replace("Z", "")));
      case TIME + "IsoTime" ->
          leaf(Types.TimeType.get(), text -> LocalTime.parse(text.replace("Z", "")));
      case TIME + "IsoTimestamp" ->
          leaf(
              Types.TimestampType.withoutZone(),
              text -> zoned(OffsetDateTime.parse(text)).toLocalDateTime());
      default -> physical(schema);
    };
  }

  ConnectSchema field(String name) {
    return fields.getOrDefault(name, NONE);
  }

  Map<String, Type> fieldTypes() {
    return fieldTypes;
  }

  Node decode(Node value) {
    try {
      return value instanceof Node.Blank ? value : decoder.apply(value);
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      return new Node.Broken(
          "'"
              + JsonNodes.text(value)
              + "' is not the "
              + (type == null ? "value" : type)
              + " that the event's schema announces");
    }
  }

  private static ConnectSchema physical(Node.Struct schema) {
    return switch (text(schema, "type")) {
      case "int8", "int16", "int32" -> leaf(Types.IntegerType.get(), Integer::valueOf);
      case "int64" -> leaf(Types.LongType.get(), Long::valueOf);
      // A float keeps its printed digits only as a double.
      case "float", "double" -> leaf(Types.DoubleType.get(), Double::valueOf);
      case "boolean" -> new ConnectSchema(Types.BooleanType.get(), node -> node, Map.of());
      case "string" -> leaf(Types.StringType.get(), text -> text);
      case "bytes" ->
          leaf(Types.BinaryType.get(), text -> ByteBuffer.wrap(Base64.getDecoder().decode(text)));
      case "array" -> array(of(schema.get("items")));
      case "map" -> map(of(schema.get("keys")), of(schema.get("values")));
      case "struct" -> struct(schema.get("fields"));
      default -> NONE;
    };
  }

  private static ConnectSchema leaf(Type type, Function<String, Object> parse) {
    return new ConnectSchema(
        type, node -> new Node.Typed(type, parse.apply(JsonNodes.text(node))), Map.of());
  }

  private static ConnectSchema time(LongUnaryOperator toMicros) {
    return leaf(
        Types.TimeType.get(),
        text ->
            LocalTime.ofNanoOfDay(
                Math.multiplyExact(toMicros.applyAsLong(Long.parseLong(text)), 1000L)));
  }

  private static ConnectSchema timestamp(LongUnaryOperator toMicros) {
    return leaf(
        Types.TimestampType.withoutZone(),
        text -> DateTimeUtil.timestampFromMicros(toMicros.applyAsLong(Long.parseLong(text))));
  }

  /** In UTC and in microseconds, or not at all. */
  private static OffsetDateTime zoned(OffsetDateTime time) {
    return DateTimeUtil.timestamptzFromMicros(
        DateTimeUtil.microsFromTimestamptz(time.truncatedTo(ChronoUnit.MICROS)));
  }

  private static ConnectSchema decimal(Node parameters) {
    int scale = parameter(parameters, "scale", 0);
    int precision =
        Math.min(MAX_PRECISION, parameter(parameters, "connect.decimal.precision", MAX_PRECISION));
    Type type =
        scale >= 0 && scale <= precision && precision > 0
            ? Types.DecimalType.of(precision, scale)
            : null;
    return new ConnectSchema(
        type,
        node -> {
          boolean numeric = node instanceof Node.Scalar scalar && scalar.kind() == Cells.NUMBER;
          BigDecimal value =
              numeric
                  ? new BigDecimal(JsonNodes.text(node))
                  : unscaled(JsonNodes.text(node), scale);
          return type != null && value.scale() == scale && value.precision() <= precision
              ? new Node.Typed(type, value)
              : spelt(value);
        },
        Map.of());
  }

  private static int parameter(Node parameters, String name, int otherwise) {
    String text = text(parameters, name);
    return text.matches("-?\\d{1,9}") ? Integer.parseInt(text) : otherwise;
  }

  private static BigDecimal unscaled(String base64, int scale) {
    return new BigDecimal(new BigInteger(Base64.getDecoder().decode(base64)), scale);
  }

  private static Node spelt(BigDecimal value) {
    return new Node.Scalar(Cells.NUMBER, value.toString());
  }

  private static ConnectSchema array(ConnectSchema element) {
    return new ConnectSchema(
        element.type == null ? null : Types.ListType.ofOptional(0, element.type),
        node ->
            node instanceof Node.Items items
                ? new Node.Items(element.decodeAll(items.values()))
                : node,
        Map.of());
  }

  /** Connect writes a map as an object if its keys are strings, and else as an array of pairs. */
  private static ConnectSchema map(ConnectSchema key, ConnectSchema value) {
    return new ConnectSchema(
        key.type == null || value.type == null
            ? null
            : Types.MapType.ofOptional(0, 1, key.type, value.type),
        node -> {
          if (node instanceof Node.Struct object) {
            List<Node> names =
                object.names().stream()
                    .<Node>map(name -> new Node.Scalar(Cells.STRING, name))
                    .toList();
            return new Node.Pairs(key.decodeAll(names), value.decodeAll(object.values()));
          }
          return node instanceof Node.Items pairs
              ? new Node.Pairs(key.decodeAll(sides(pairs, 0)), value.decodeAll(sides(pairs, 1)))
              : node;
        },
        Map.of());
  }

  private static List<Node> sides(Node.Items pairs, int side) {
    return pairs.values().stream()
        .map(
            pair -> {
              if (pair instanceof Node.Items both && both.values().size() == 2) {
                return both.values().get(side);
              }
              throw new IllegalArgumentException("not a pair");
            })
        .toList();
  }

  private static ConnectSchema struct(Node described) {
    Map<String, ConnectSchema> fields = new HashMap<>();
    if (described instanceof Node.Items items) {
      items.values().forEach(field -> fields.put(text(field, "field"), of(field)));
    }
    return new ConnectSchema(
        null,
        node -> {
          if (!(node instanceof Node.Struct struct)) {
            return node;
          }
          List<Node> values = new ArrayList<>();
          for (int i = 0; i < struct.names().size(); i++) {
            values.add(
                fields.getOrDefault(struct.names().get(i), NONE).decode(struct.values().get(i)));
          }
          return new Node.Struct(struct.names(), values);
        },
        fields);
  }

  private List<Node> decodeAll(List<Node> values) {
    return values.stream().map(this::decode).toList();
  }

  private static String text(Node object, String field) {
    return object instanceof Node.Struct struct && struct.get(field) instanceof Node.Scalar scalar
        ? scalar.text()
        : "";
  }
}
