package dev.landfall.daemon.sql;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * One parsed query.
 *
 * @param text without a closing semicolon, so that it can stand in parentheses on lines of its own
 * @param tree its top node, as DuckDB's {@code json_serialize_sql} gives it
 */
public record SqlSyntax(String text, JsonNode tree) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The other table functions read files, run further SQL or act on the database. */
  private static final Set<String> TABLE_FUNCTIONS =
      Set.of(
          "unnest",
          "range",
          "generate_series",
          "repeat",
          "repeat_row",
          "json_each",
          "json_tree",
          "histogram",
          "histogram_values",
          "pg_timezone_names");

  static SqlSyntax parse(String sql, UnaryOperator<String> parser) {
    JsonNode parsed = read(parser.apply(sql));
    if (parsed.path("error").asBoolean()) {
      throw new SqlException(
          parsed.path("error_type").asText().equals("parser")
              ? parsed.path("error_message").asText()
              : "it must be a single SELECT");
    }
    JsonNode statements = parsed.path("statements");
    if (statements.size() != 1) {
      throw new SqlException("it must be one statement, not " + statements.size());
    }
    SqlSyntax syntax =
        new SqlSyntax(withoutSemicolon(sql, parsed, parser), statements.get(0).path("node"));
    syntax.requireOnlyReading();
    return syntax;
  }

  /** Only the parser knows which semicolon is not in a string or a comment. */
  private static String withoutSemicolon(String sql, JsonNode whole, UnaryOperator<String> parser) {
    for (int end = sql.indexOf(';'); end >= 0; end = sql.indexOf(';', end + 1)) {
      if (read(parser.apply(sql.substring(0, end))).equals(whole)) {
        return sql.substring(0, end);
      }
    }
    return sql;
  }

  private void requireOnlyReading() {
    if (!nodes("PARAMETER").isEmpty()) {
      throw new SqlException("it cannot have parameters; write their values in");
    }
    for (JsonNode source : nodes("TABLE_FUNCTION")) {
      String name = source.path("function").path("function_name").asText();
      if (!TABLE_FUNCTIONS.contains(name.toLowerCase(Locale.ROOT))) {
        throw new SqlException(
            name + "() is not available: SQL has no access to files, the network or settings");
      }
    }
  }

  /** The nodes of a type or class, such as {@code BASE_TABLE} or {@code WINDOW}. */
  public List<JsonNode> nodes(String kind) {
    return nodes(tree, kind);
  }

  /** The same, at or below one node. */
  public static List<JsonNode> nodes(JsonNode top, String kind) {
    List<JsonNode> found = new ArrayList<>();
    if (top.path("type").asText().equals(kind) || top.path("class").asText().equals(kind)) {
      found.add(top);
    }
    top.forEach(child -> found.addAll(nodes(child, kind)));
    return found;
  }

  /** Each part of each name that may stand for a column, at or below a node, in lower case. */
  public static Set<String> namesIn(JsonNode top) {
    Set<String> names = new HashSet<>();
    for (JsonNode reference : nodes(top, "COLUMN_REF")) {
      reference.path("column_names").forEach(part -> names.add(lowerCase(part)));
    }
    // In email.lower(), the parser takes the column for the function's schema.
    for (JsonNode call : nodes(top, "FUNCTION")) {
      names.add(lowerCase(call.path("schema")));
      names.add(lowerCase(call.path("catalog")));
    }
    return names;
  }

  public static String lowerCase(JsonNode name) {
    return name.asText().toLowerCase(Locale.ROOT);
  }

  private static JsonNode read(String json) {
    try {
      return JSON.readTree(json);
    } catch (JsonProcessingException e) {
      throw new SqlException("it is nested too deeply");
    }
  }
}
