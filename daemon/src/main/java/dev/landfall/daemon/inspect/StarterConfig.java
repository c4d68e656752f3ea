package dev.landfall.daemon.inspect;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.landfall.catalog.rows.TypeText;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * The text of a first configuration. What a sample suggests is written as comments, since a wrong
 * key would silently merge rows.
 */
public final class StarterConfig {
  private static final Pattern KEY_NAME =
      Pattern.compile("(?:.*_)?(?:id|key|uuid|guid|code|sku|no|number|symbol)");
  private static final Pattern CHANGE_NAME =
      Pattern.compile(".*(?:update|modif|change).*|(?:.*_)?(?:version|seq|sequence|lsn)");
  private static final Set<Type.TypeID> TIMES = Set.of(Type.TypeID.DATE, Type.TypeID.TIMESTAMP);

  private static final String NO_KEY = "    # key: []   # name the columns that identify a row\n";

  private StarterConfig() {}

  /** {@code passwordVariable} names the environment variable with the source's password, if any. */
  public static String bare(String table, String source, @Nullable String passwordVariable) {
    String head = "tables:\n  " + scalar(table) + ":\n    source:";
    return passwordVariable == null
        ? head + " " + scalar(source) + "\n"
        : head
            + "\n      path: "
            + scalar(source)
            + "\n      options:\n        password: ${"
            + passwordVariable
            + "}\n";
  }

  /** The {@link #bare} configuration, with what the sample suggests. */
  public static String text(String bare, Sample sample) {
    StringBuilder text =
        new StringBuilder("# Load with `landfall --once`, or keep loading with `landfall run`.\n")
            .append(bare);
    List<Sample.Finding> columns = sample.columns();
    if (columns.isEmpty()) {
      return text.toString();
    }
    if (isDebezium(columns)) {
      return text.append(
              "\n    # These are Debezium's events, and each is appended as it is. To apply them instead:\n")
          .append("    # cdc: debezium\n")
          .append(NO_KEY)
          .toString();
    }
    String operation = first(columns, column -> Set.of("op", "operation").contains(column.name()));
    text.append(
        "\n    # As it stands, every row is appended. To keep one row for each key instead:\n");
    String key =
        first(
            columns,
            column ->
                column.unique()
                    && column.type().isPrimitiveType()
                    && KEY_NAME.matcher(column.name()).matches());
    // A file of changes may have a key several times, and a number for each change.
    if (operation != null && first(columns, column -> column.name().equals("id")) != null) {
      text.append("    # key: id\n");
    } else {
      text.append(
          key == null
              ? NO_KEY
              : "    # key: " + scalar(key) + "   # unique in each file sampled\n");
    }
    String change =
        first(
            columns,
            column ->
                CHANGE_NAME.matcher(column.name()).matches()
                    && (TIMES.contains(column.type().typeId())
                        || column.type().typeId() == Type.TypeID.LONG));
    if (change != null) {
      text.append("    # sequence-by: ")
          .append(scalar(change))
          .append("   # the greatest wins, in whatever order files arrive\n");
    }
    if (operation != null) {
      text.append("    # cdc: {op-column: ").append(operation).append("}   # I, U or D\n");
    }
    String time =
        first(
            columns,
            column -> TIMES.contains(column.type().typeId()) && !column.name().equals(change));
    if (time != null) {
      text.append("\n    # For a large table:\n    # partition-by: ")
          .append(scalar("month(" + time + ")"))
          .append('\n');
    }
    text.append(
            "\n    # Types are inferred, and widen when needed. Declare one to have rows that do not fit it rejected.\n    # These are from ")
        .append(sample.rows())
        .append(" rows:\n    # columns:\n");
    columns.forEach(
        column ->
            text.append("    #   ")
                .append(scalar(column.name()))
                .append(": ")
                .append(scalar(TypeText.of(column.type())))
                .append('\n'));
    return text.toString();
  }

  /** With or without the wrapper that carries a schema. */
  private static boolean isDebezium(List<Sample.Finding> columns) {
    Stream<String> names =
        columns.stream()
            .flatMap(
                column ->
                    column.name().equals("payload") && column.type().isStructType()
                        ? column.type().asStructType().fields().stream()
                            .map(Types.NestedField::name)
                        : Stream.of(column.name()));
    return names.toList().containsAll(List.of("op", "before", "after"));
  }

  private static @Nullable String first(
      List<Sample.Finding> columns, Predicate<Sample.Finding> test) {
    return columns.stream().filter(test).map(Sample.Finding::name).findFirst().orElse(null);
  }

  /** A JSON string is a YAML one. */
  private static String scalar(String text) {
    boolean plain =
        text.matches("[\\p{L}_/][\\p{L}\\p{N}_./()-]*") && !text.matches("(?i)null|true|false");
    return plain ? text : JsonNodeFactory.instance.textNode(text.replace("${", "$${")).toString();
  }
}
