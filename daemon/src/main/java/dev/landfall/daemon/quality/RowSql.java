package dev.landfall.daemon.quality;

import com.fasterxml.jackson.databind.JsonNode;
import dev.landfall.daemon.sql.SqlSyntax;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** A query over the table {@code rows}, and what its syntax tells about how it may be run. */
final class RowSql {
  static final String TABLE = "rows";

  private static final Pattern SELECT =
      Pattern.compile("(?is)(?:\\s++|--[^\\n]*+|/\\*(?:(?!/\\*).)*?\\*/)*+select\\b(?!\\s*all\\b)");

  private final SqlSyntax syntax;

  RowSql(SqlSyntax syntax) {
    this.syntax = syntax;
  }

  String text() {
    return syntax.text();
  }

  ColumnLineage lineage() {
    return new ColumnLineage(syntax);
  }

  /** Why the query cannot do what its author means when it sees one row at a time; else null. */
  @Nullable String objection() {
    List<JsonNode> tables = syntax.nodes("BASE_TABLE");
    if (tables.stream().anyMatch(table -> table.has("schema_name"))
        || tables.stream().noneMatch(RowSql::isRows)) {
      return "it must read from `rows`, the only table there is";
    }
    return syntax.nodes("SELECT_NODE").stream()
        .filter(select -> isRows(select.path("from_table")) && !unnests(select))
        .flatMap(select -> clauseAcrossRows(select).stream())
        .findFirst()
        .map(
            clause ->
                "it sees one row at a time, so "
                    + clause
                    + " cannot work across rows; use `key` to drop duplicates, or a derived table")
        .orElse(null);
  }

  private static Optional<String> clauseAcrossRows(JsonNode select) {
    for (JsonNode modifier : select.path("modifiers")) {
      String type = modifier.path("type").asText();
      if (!type.equals("ORDER_MODIFIER")) {
        return Optional.of(type.startsWith("LIMIT") ? "LIMIT" : "DISTINCT");
      }
    }
    if (select.has("group_expressions")
        || select.path("aggregate_handling").asText().equals("FORCE_AGGREGATES")) {
      return Optional.of("GROUP BY");
    }
    if (select.has("qualify")) {
      return Optional.of("QUALIFY");
    }
    if (select.has("sample") || select.path("from_table").has("sample")) {
      return Optional.of("a sample");
    }
    return SqlSyntax.nodes(select.path("select_list"), "WINDOW").stream()
        .filter(window -> window.has("partitions") || window.has("orders"))
        .findFirst()
        .map(window -> "a window with PARTITION BY or ORDER BY");
  }

  private static boolean unnests(JsonNode select) {
    return SqlSyntax.nodes(select, "FUNCTION").stream()
        .anyMatch(call -> SqlSyntax.lowerCase(call.path("function_name")).equals("unnest"));
  }

  private static boolean isRows(JsonNode table) {
    return SqlSyntax.lowerCase(table.path("table_name")).equals(TABLE);
  }

  /**
   * The query with one more column in front, if no part of it can let one row affect another. A
   * bare aggregate is not seen here, but does not bind beside such a column.
   */
  Optional<String> withLeadingColumn(String column) {
    JsonNode select = syntax.tree();
    Matcher keyword = SELECT.matcher(text());
    boolean plain =
        isRows(select.path("from_table"))
            && Stream.of("modifiers", "cte_map", "group_expressions", "having")
                .noneMatch(select::has)
            && Stream.of("WINDOW", "SUBQUERY").allMatch(kind -> syntax.nodes(kind).isEmpty());
    return plain && keyword.lookingAt()
        ? Optional.of("select " + column + ", " + text().substring(keyword.end()))
        : Optional.empty();
  }

  /** The positions of the fields that the query may read, at least one. */
  int[] fieldsRead(List<Types.NestedField> fields) {
    Set<String> names = SqlSyntax.namesIn(syntax.tree());
    JsonNode from = syntax.tree().path("from_table");
    boolean byNameAlone =
        isRows(from)
            && !from.has("alias")
            && !names.contains(TABLE)
            && Stream.of("STAR", "POSITIONAL_REFERENCE", "SUBQUERY")
                .allMatch(kind -> syntax.nodes(kind).isEmpty());
    return IntStream.range(0, fields.size())
        .filter(i -> !byNameAlone || i == 0 || names.contains(lowerCase(fields.get(i))))
        .toArray();
  }

  /** The positions of the fields from which an output column is made, as far as names tell. */
  int[] fieldsBehind(Types.NestedField output, List<Types.NestedField> fields) {
    Set<String> names = new HashSet<>(Set.of(lowerCase(output)));
    for (JsonNode select : syntax.nodes("SELECT_NODE")) {
      for (JsonNode item : select.path("select_list")) {
        if (names.contains(SqlSyntax.lowerCase(item.path("alias")))) {
          names.addAll(SqlSyntax.namesIn(item));
        }
        for (JsonNode renamed : item.path("rename_list")) {
          if (names.contains(SqlSyntax.lowerCase(renamed.path("value")))) {
            names.add(SqlSyntax.lowerCase(renamed.path("key").path("column")));
          }
        }
      }
      names.remove("");
    }
    return IntStream.range(0, fields.size())
        .filter(i -> names.contains(lowerCase(fields.get(i))))
        .toArray();
  }

  static String lowerCase(Types.NestedField field) {
    return field.name().toLowerCase(Locale.ROOT);
  }
}
