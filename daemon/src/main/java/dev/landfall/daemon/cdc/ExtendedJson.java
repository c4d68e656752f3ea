package dev.landfall.daemon.cdc;

import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.typing.JsonNodes;
import dev.landfall.daemon.typing.Node;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.UUID;
import org.apache.iceberg.types.Types;

/** Takes the values out of MongoDB's extended JSON, in its strict, relaxed and canonical forms. */
final class ExtendedJson {
  private ExtendedJson() {}

  static Node plain(Node node) {
    if (node instanceof Node.Items items) {
      return new Node.Items(items.values().stream().map(ExtendedJson::plain).toList());
    }
    if (!(node instanceof Node.Struct struct) || struct.names().isEmpty()) {
      return node;
    }
    Node first = struct.values().get(0);
    try {
      return switch (struct.names().get(0)) {
        case "$oid", "$uuid", "$symbol", "$code" -> string(JsonNodes.text(first));
        case "$numberInt", "$numberLong", "$numberDouble" ->
            new Node.Scalar(Cells.NUMBER, JsonNodes.text(first));
        case "$numberDecimal" -> decimal(JsonNodes.text(first));
        case "$date" -> date(JsonNodes.text(plain(first)));
        case "$binary" ->
            first instanceof Node.Struct inner
                ? binary(inner.get("base64"), inner.get("subType"))
                : binary(first, struct.get("$type"));
        case "$timestamp", "$regularExpression" -> plain(first);
        case "$undefined" -> Node.Blank.NULL;
        default ->
            new Node.Struct(
                struct.names(), struct.values().stream().map(ExtendedJson::plain).toList());
      };
    } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
      return new Node.Broken(JsonNodes.text(node) + " is not valid extended JSON");
    }
  }

  private static Node string(String text) {
    return new Node.Typed(Types.StringType.get(), text);
  }

  private static Node decimal(String text) {
    return new Node.Scalar(
        Cells.NUMBER,
        text.matches("-?[\\d.]+E[+-]?\\d{1,2}") ? new BigDecimal(text).toPlainString() : text);
  }

  private static Node date(String text) {
    Instant time =
        text.matches("-?\\d+")
            ? Instant.ofEpochMilli(Long.parseLong(text))
            : OffsetDateTime.parse(text).toInstant();
    return new Node.Typed(
        Types.TimestampType.withZone(), FarTimes.within(time.atOffset(ZoneOffset.UTC)));
  }

  private static Node binary(Node base64, Node subtype) {
    ByteBuffer bytes = ByteBuffer.wrap(Base64.getDecoder().decode(JsonNodes.text(base64)));
    return JsonNodes.text(subtype).matches("0?4") && bytes.remaining() == 16
        ? string(new UUID(bytes.getLong(0), bytes.getLong(8)).toString())
        : new Node.Typed(Types.BinaryType.get(), bytes);
  }
}
