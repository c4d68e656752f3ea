package dev.landfall.daemon.cdc;

import dev.landfall.catalog.merge.LogPosition;
import dev.landfall.catalog.merge.LogPosition.Kind;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.typing.JsonNodes;
import dev.landfall.daemon.typing.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The log's position in Debezium's flattened records, from the fields that {@code add.fields} has
 * put beside the row. Only {@code sequence-by} tells those from the row's own columns.
 */
public final class FlattenedPositions {
  private static final String PREFIX = "^__(source_)?";
  private static final Pattern OF_A_POSITION =
      Pattern.compile(
          PREFIX + "(lsn|file|pos|row|commit_lsn|change_lsn|event_serial_no|scn|commit_scn)");

  private FlattenedPositions() {}

  /** Whether {@code sequence-by} names a position and nothing else. */
  public static boolean areNamed(MergeConfig merge) {
    return FeedRules.isFlattened(merge)
        && !merge.sequenceBy().isEmpty()
        && merge.sequenceBy().stream().allMatch(OF_A_POSITION.asMatchPredicate());
  }

  /** Null for a row, given by the names of its columns, that does not say. */
  public static @Nullable LogPosition position(
      MergeConfig merge, Kind kind, Function<String, Node> row) {
    List<String> names = new ArrayList<>(List.of("ts_ms"));
    List<Node> values = new ArrayList<>(List.of(row.apply("__source_ts_ms")));
    for (String name : merge.sequenceBy()) {
      names.add(name.replaceFirst(PREFIX, ""));
      values.add(row.apply(name));
    }
    Node op = row.apply("__op");
    boolean reads = kind == Kind.UPDATE && JsonNodes.text(op).equals("r");
    return LogPositions.of(
        reads ? Kind.READ : kind,
        new Node.Struct(List.of("op", "source"), List.of(op, new Node.Struct(names, values))));
  }
}
