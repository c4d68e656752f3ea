package dev.landfall.daemon.derive;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.landfall.catalog.error.UsageException;
import dev.landfall.daemon.config.Derivation;
import dev.landfall.daemon.config.QualityConfig;
import dev.landfall.daemon.sql.SqlException;
import dev.landfall.daemon.sql.SqlSession;
import dev.landfall.daemon.sql.SqlSyntax;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * A table's {@code sql} and {@code refresh-by}, parsed and checked as far as that goes without the
 * upstream.
 */
record DerivedQuery(SqlSyntax syntax, List<SliceColumn> sliceColumns) {
  static final String INPUT = "rows";

  private static final long PARSER_BYTES = 64L << 20;
  private static final Pattern SUBTOTALS =
      Pattern.compile("(?i)\\b(rollup|cube)\\s*\\(|\\bgrouping\\s+sets\\b");
  private static final Pattern CALLED =
      Pattern.compile("\\w+(?=\\s*\\()|\\b(current_|localtime)\\w*");
  private static final Set<String> CHANGEABLE =
      Set.of(
          "now",
          "today",
          "current_date",
          "current_time",
          "current_timestamp",
          "localtime",
          "localtimestamp",
          "current_localtime",
          "current_localtimestamp",
          "get_current_time",
          "get_current_timestamp",
          "transaction_timestamp",
          "ago",
          "random",
          "uuid",
          "uuidv4",
          "uuidv7",
          "gen_random_uuid");

  /** Raises {@link UsageException} for SQL that is not valid, or that slices would get wrong. */
  static DerivedQuery of(Derivation derivation) {
    try (SqlSession session = new SqlSession(PARSER_BYTES)) {
      SqlSyntax syntax = parse(session, "sql", requireNonNull(derivation.sql()));
      String objection = derivation.refreshBy().isEmpty() ? null : objection(syntax);
      if (objection != null) {
        throw new UsageException(
            "refresh-by cannot be used with "
                + objection
                + ". Remove refresh-by to have the whole query run each time.");
      }
      List<SliceColumn> columns = new ArrayList<>();
      derivation
          .refreshBy()
          .forEach(
              (name, text) ->
                  columns.add(
                      SliceColumn.of(
                          name,
                          text,
                          parse(session, "refresh-by." + name, "select (" + text + "\n)"),
                          syntax)));
      return new DerivedQuery(syntax, columns);
    }
  }

  /** The upstream's columns that the result may depend on; at least one. */
  Schema reads(Schema upstream) {
    JsonNode tree = syntax.tree();
    Set<String> names = SqlSyntax.namesIn(tree);
    boolean wholeRow =
        syntax.nodes("COLUMN_REF").stream()
            .map(reference -> reference.path("column_names"))
            .anyMatch(
                parts ->
                    namesOfInput(syntax)
                        .contains(SqlSyntax.lowerCase(parts.path(parts.size() - 1))));
    if (wholeRow
        || !readsInputPlainly(syntax)
        || Stream.of("STAR", "POSITIONAL_REFERENCE", "SUBQUERY")
            .anyMatch(kind -> !syntax.nodes(kind).isEmpty())) {
      return upstream;
    }
    List<Types.NestedField> named =
        upstream.columns().stream()
            .filter(field -> names.contains(field.name().toLowerCase(Locale.ROOT)))
            .toList();
    return new Schema(named.isEmpty() ? upstream.columns().subList(0, 1) : named);
  }

  /** A table's {@code transform}, which has been found valid before; null if it has none. */
  static @Nullable SqlSyntax transformOf(QualityConfig quality) {
    if (quality.transform() == null) {
      return null;
    }
    try (SqlSession session = new SqlSession(PARSER_BYTES)) {
      return parse(session, "transform", quality.transform());
    }
  }

  /** Whether the transform or a check may go by the clock or by chance. Errs towards yes. */
  static boolean mayVary(QualityConfig quality) {
    return Stream.concat(Stream.ofNullable(quality.transform()), quality.checks().values().stream())
        .flatMap(sql -> CALLED.matcher(sql.toLowerCase(Locale.ROOT)).results())
        .anyMatch(call -> CHANGEABLE.contains(call.group()));
  }

  /** What a plain query may call its input. */
  static Set<String> namesOfInput(SqlSyntax query) {
    return Set.copyOf(
        List.of(INPUT, SqlSyntax.lowerCase(query.tree().path("from_table").path("alias"))));
  }

  private static SqlSyntax parse(SqlSession session, String setting, String sql) {
    try {
      return session.parse(sql);
    } catch (SqlException e) {
      throw new UsageException(setting + " is not valid: " + e.getMessage(), e);
    }
  }

  static boolean readsInputPlainly(SqlSyntax query) {
    JsonNode from = query.tree().path("from_table");
    return query.tree().path("type").asText().equals("SELECT_NODE")
        && query.tree().path("cte_map").path("map").isEmpty()
        && from.path("type").asText().equals("BASE_TABLE")
        && SqlSyntax.lowerCase(from.path("table_name")).equals(INPUT)
        && from.path("column_name_alias").isEmpty();
  }

  /** What in the query makes a slice's result depend on more than its own rows; null if nothing. */
  private static @Nullable String objection(SqlSyntax query) {
    JsonNode tree = query.tree();
    Map<String, Boolean> found = new LinkedHashMap<>();
    found.put(
        "window functions or qualify", !query.nodes("WINDOW").isEmpty() || tree.has("qualify"));
    found.put("subqueries", !query.nodes("SUBQUERY").isEmpty());
    found.put(
        "limit or offset",
        !query.nodes("LIMIT_MODIFIER").isEmpty()
            || !query.nodes("LIMIT_PERCENT_MODIFIER").isEmpty());
    found.put(
        "joins, unions, `with`, or anything but a plain `from rows`", !readsInputPlainly(query));
    found.put("a sample", tree.has("sample") || tree.path("from_table").has("sample"));
    found.put(
        "distinct on",
        query.nodes("DISTINCT_MODIFIER").stream()
            .anyMatch(distinct -> !distinct.path("distinct_on_targets").isEmpty()));
    found.put(
        "rollup, cube or grouping sets",
        tree.path("group_sets").size() > 1 || SUBTOTALS.matcher(query.text()).find());
    found.put("collate", !query.nodes("COLLATE").isEmpty());
    String across =
        found.entrySet().stream()
            .filter(Map.Entry::getValue)
            .map(Map.Entry::getKey)
            .findFirst()
            .orElse(null);
    if (across != null) {
      return across + ", since a slice's result could then depend on the rows of other slices";
    }
    return Stream.concat(
            query.nodes("FUNCTION").stream()
                .map(call -> SqlSyntax.lowerCase(call.path("function_name"))),
            SqlSyntax.namesIn(tree).stream()
                .filter(name -> name.startsWith("current_") || name.startsWith("localtime")))
        .filter(CHANGEABLE::contains)
        .findFirst()
        .map(name -> name + ", since slices that are not computed again would keep its old value")
        .orElse(null);
  }
}
