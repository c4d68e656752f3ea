package dev.landfall.daemon.quality;

import com.fasterxml.jackson.databind.JsonNode;
import dev.landfall.daemon.sql.SqlSyntax;
import dev.landfall.daemon.typing.NameRules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Which of its input's columns a transform passes on, under any name. One that it only computes
 * from, as by hashing, is left out. Where the syntax does not tell, it is left out too.
 */
public final class ColumnLineage {
  /** These change how a value is spelt, and hide nothing of it. */
  private static final Set<String> RESPELLING =
      Set.of("lower", "upper", "trim", "ltrim", "rtrim", "strptime", "try_strptime");

  /** Stands for every column that the SQL does not name. */
  private static final String UNNAMED = "landfall unnamed column";

  private final SqlSyntax syntax;
  private final boolean passesAll;

  ColumnLineage(SqlSyntax syntax) {
    this.syntax = syntax;
    passesAll =
        passesUnnamed()
            && syntax.nodes("STAR").stream()
                .flatMap(ColumnLineage::excepted)
                .allMatch(this::passes);
  }

  /** Whether it leaves nothing out, whatever columns a file has. */
  public boolean passesAll() {
    return passesAll;
  }

  public boolean passes(String column) {
    return !namesAfter(syntax.tree(), Map.of(RowSql.TABLE, List.of(column))).isEmpty();
  }

  /** Whether it passes on the columns that it does not name. */
  public boolean passesUnnamed() {
    return passes(UNNAMED);
  }

  /** Whether the SQL has this name anywhere. */
  public boolean mentions(String column) {
    return mentions(syntax.tree(), List.of(column));
  }

  private static boolean mentions(JsonNode node, List<String> column) {
    return node.isTextual()
        ? isAmong(node.asText(), column)
        : node.valueStream().anyMatch(child -> mentions(child, column));
  }

  /** Whether an expression may see the column, and so an error may quote its value. */
  public boolean mayRead(String column) {
    JsonNode select = syntax.tree();
    JsonNode from = select.path("from_table");
    List<String> named = List.copyOf(SqlSyntax.namesIn(select));
    long plainStars =
        select.path("select_list").valueStream().filter(ColumnLineage::isStar).count();
    return syntax.nodes("BASE_TABLE").size() > 1
        || !from.path("type").asText().equals("BASE_TABLE")
        || from.has("alias")
        || named.contains(RowSql.TABLE)
        || syntax.nodes("STAR").size() > plainStars
        || !syntax.nodes("POSITIONAL_REFERENCE").isEmpty()
        || named.stream().anyMatch(name -> isAmong(name, List.of(column)));
  }

  /** The column's names in a query's result, given those that it has in each table. */
  private static List<String> namesAfter(JsonNode query, Map<String, List<String>> outer) {
    Map<String, List<String>> tables = new HashMap<>(outer);
    for (JsonNode common : query.path("cte_map").path("map")) {
      JsonNode value = common.path("value");
      tables.put(
          SqlSyntax.lowerCase(common.path("key")),
          value.has("aliases") ? List.of() : namesAfter(value.path("query").path("node"), tables));
    }
    JsonNode from = query.path("from_table");
    while (from.path("type").asText().equals("JOIN")) {
      from = from.path("left");
    }
    List<String> before =
        from.has("subquery")
            ? namesAfter(from.path("subquery").path("node"), tables)
            : tables.getOrDefault(SqlSyntax.lowerCase(from.path("table_name")), List.of());
    List<String> after = new ArrayList<>();
    if (!from.has("column_name_alias")) {
      String table = SqlSyntax.lowerCase(from.path(from.has("alias") ? "alias" : "table_name"));
      query.path("select_list").forEach(item -> addNames(item, table, before, after));
    }
    return after;
  }

  private static void addNames(
      JsonNode item, String table, List<String> before, List<String> after) {
    if (!isStar(item)) {
      if (shows(item, table, before)) {
        after.add(item.has("alias") ? item.get("alias").asText() : before.get(0));
      }
    } else if (!item.has("relation_name")
        || SqlSyntax.lowerCase(item.get("relation_name")).equals(table)) {
      for (String name : before) {
        if (excepted(item).noneMatch(other -> isAmong(other, List.of(name)))) {
          after.add(renamed(item, name));
        }
      }
      for (JsonNode replaced : item.path("replace_list")) {
        if (shows(replaced.path("value"), table, before)) {
          after.add(replaced.path("key").asText());
        }
      }
    }
  }

  private static boolean shows(JsonNode expression, String table, List<String> names) {
    return switch (expression.path("class").asText()) {
      case "COLUMN_REF" -> {
        JsonNode parts = expression.path("column_names");
        boolean whole =
            parts.size() == 1
                || (parts.size() == 2 && SqlSyntax.lowerCase(parts.get(0)).equals(table));
        yield whole && isAmong(parts.get(parts.size() - 1).asText(), names);
      }
      // A cast to a struct drops the fields that it does not name.
      case "CAST" ->
          !expression.path("cast_type").toString().contains("STRUCT")
              && shows(expression.path("child"), table, names);
      case "FUNCTION" ->
          RESPELLING.contains(SqlSyntax.lowerCase(expression.path("function_name")))
              && shows(expression.path("children").path(0), table, names);
      default -> false;
    };
  }

  private static boolean isStar(JsonNode item) {
    return item.path("class").asText().equals("STAR")
        && !item.has("expr")
        && !item.path("columns").asBoolean();
  }

  /** The columns that a star excludes or replaces. */
  private static Stream<String> excepted(JsonNode star) {
    return Stream.of(
            star.path("exclude_list").valueStream(),
            star.path("qualified_exclude_list").valueStream().map(name -> name.path("column")),
            star.path("replace_list").valueStream().map(entry -> entry.path("key")))
        .flatMap(names -> names.map(JsonNode::asText));
  }

  private static String renamed(JsonNode star, String name) {
    return star.path("rename_list")
        .valueStream()
        .filter(entry -> isAmong(entry.path("key").path("column").asText(), List.of(name)))
        .map(entry -> entry.path("value").asText())
        .findFirst()
        .orElse(name);
  }

  /** The SQL may spell a name otherwise than the file does. */
  private static boolean isAmong(String name, List<String> columns) {
    return NameRules.find(columns, name) >= 0;
  }
}
