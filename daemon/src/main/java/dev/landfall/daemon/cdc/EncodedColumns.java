package dev.landfall.daemon.cdc;

import static dev.landfall.daemon.cdc.DeclaredTypes.isBase64;
import static dev.landfall.daemon.cdc.DeclaredTypes.isString;
import static dev.landfall.daemon.cdc.DeclaredTypes.nodes;
import static dev.landfall.daemon.cdc.DeclaredTypes.whole;

import dev.landfall.daemon.typing.JsonNodes;
import dev.landfall.daemon.typing.Node;
import dev.landfall.daemon.typing.Values;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Spots the columns that Debezium has encoded. It only advises, so it may go by looks and names.
 */
public final class EncodedColumns {
  private EncodedColumns() {}

  /** What a column of events without a schema looks like, if it should be declared; else null. */
  public static @Nullable String guess(String name, Values column, int size) {
    List<Node> values = nodes(column, size).filter(node -> !(node instanceof Node.Blank)).toList();
    if (values.isEmpty()) {
      return null;
    }
    if (values.stream()
        .allMatch(
            node ->
                node instanceof Node.Struct struct
                    && struct.names().contains("scale")
                    && struct.names().contains("value"))) {
      return "decimal";
    }
    if (values.stream().allMatch(node -> isString(node) && isBase64(JsonNodes.text(node)))) {
      boolean encoded =
          values.stream().map(JsonNodes::text).anyMatch(text -> text.matches(".*[=+/].*"))
              || name.matches(".*(price|amount|total|cost|balance|sum|rate|salary).*");
      return !encoded
          ? null
          : values.stream().allMatch(node -> JsonNodes.text(node).length() <= 24)
              ? "decimal"
              : "binary";
    }
    if (!values.stream().allMatch(node -> whole(node) != null) || name.matches("(.*_)?id")) {
      return null;
    }
    double[] counts =
        values.stream().mapToDouble(node -> Double.parseDouble(JsonNodes.text(node))).toArray();
    for (double perSecond : new double[] {1e3, 1e6, 1e9}) {
      if (mostAreWithin(counts, 3e8 * perSecond, 4.2e9 * perSecond)) {
        return "timestamp";
      }
    }
    if (mostAreWithin(counts, 16_000, 23_000)
        || (name.matches(".*(date|day|born|birth|dob|_on$).*")
            && mostAreWithin(counts, -40_000, 50_000)
            && !mostAreWithin(counts, 0, 400))) {
      return "date";
    }
    return name.matches(".*(time|_at$).*") && mostAreWithin(counts, 1e6, 8.64e13) ? "time" : null;
  }

  private static boolean mostAreWithin(double[] counts, double least, double most) {
    return 2 * Arrays.stream(counts).filter(count -> count >= least && count <= most).count()
        > counts.length;
  }
}
