package dev.landfall.daemon.cdc;

import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.typing.JsonNodes;
import dev.landfall.daemon.typing.Node;
import dev.landfall.daemon.typing.Values;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** PostgreSQL's {@code infinity} in a column of times that no schema describes. */
public final class Infinities {
  private Infinities() {}

  /** The column with each one spelt as a value of this type; this very one if it has none. */
  public static Values bounded(Values column, int size, Type type) {
    if ((type.typeId() != Type.TypeID.TIMESTAMP && type.typeId() != Type.TypeID.DATE)
        || IntStream.range(0, size).noneMatch(row -> isOne(column, row))) {
      return column;
    }
    DateTimeFormatter form =
        type.typeId() == Type.TypeID.DATE
            ? DateTimeFormatter.ISO_LOCAL_DATE
            : type.equals(Types.TimestampType.withZone())
                ? DateTimeFormatter.ISO_OFFSET_DATE_TIME
                : DateTimeFormatter.ISO_LOCAL_DATE_TIME;
    return new Values.Nodes(
        IntStream.range(0, size)
            .mapToObj(row -> isOne(column, row) ? spelt(column.node(row), form) : column.node(row))
            .toList(),
        DeclaredTypes.typeOf(column));
  }

  private static Node spelt(Node infinity, DateTimeFormatter form) {
    OffsetDateTime time = FarTimes.zoned(JsonNodes.text(infinity));
    return new Node.Scalar(((Node.Scalar) infinity).kind(), form.format(time));
  }

  private static boolean isOne(Values column, int row) {
    if (column instanceof Values.Typed || column.isBlank(row)) {
      return false;
    }
    if (column instanceof Values.Text text) {
      Cells cells = text.cells();
      if (cells.end(row) == cells.start(row) || (cells.buffer()[cells.end(row) - 1] | 32) != 'y') {
        return false;
      }
    }
    return column.node(row) instanceof Node.Scalar scalar && FarTimes.isInfinite(scalar.text());
  }
}
