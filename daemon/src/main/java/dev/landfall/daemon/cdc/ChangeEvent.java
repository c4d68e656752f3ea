package dev.landfall.daemon.cdc;

import dev.landfall.catalog.merge.LogPosition;
import dev.landfall.catalog.rows.Operation;
import dev.landfall.daemon.typing.Node;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * What one envelope asks for; one that changes a key asks for two things.
 *
 * @param row its position in the batch
 * @param fields the row inside, followed by the envelope's ordering values
 * @param types by field name, what the envelope's schema says
 * @param defect why it must be rejected, or null
 */
public record ChangeEvent(
    int row,
    Operation operation,
    Node.Struct fields,
    Map<String, Type> types,
    @Nullable LogPosition position,
    @Nullable String defect) {
  static final Node.Struct NO_FIELDS = new Node.Struct(List.of(), List.of());

  static ChangeEvent rejected(int row, String defect) {
    return new ChangeEvent(row, Operation.WRITE, NO_FIELDS, Map.of(), null, defect);
  }
}
