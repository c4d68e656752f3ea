package dev.landfall.daemon.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.merge.LogPosition.Kind;
import dev.landfall.catalog.rows.Operation;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.typing.JsonNodes;
import dev.landfall.daemon.typing.Keywords;
import dev.landfall.daemon.typing.NameRules;
import dev.landfall.daemon.typing.Values;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A column that says what each row asks for. It is not stored. */
public final class OperationColumn {
  private static final String[] CREATES = {"i", "+", "c", "insert", "create", "+i"};
  private static final String[] UPDATES = {"u", "~", "r", "update", "upsert"};
  private static final String[] AFTER_IMAGES = {"+u", "update_postimage", "update_after"};
  private static final String[] BEFORE_IMAGES = {"-u", "update_preimage", "update_before"};
  private static final String[] DELETES = {"d", "-", "delete", "-d"};
  private static final String[] YES = {"true", "1", "t", "y", "yes"};
  private static final String[] NO = {"false", "0", "f", "n", "no"};

  /** SQL Server's {@code __$operation}, from 1. */
  private static final List<Code> NUMBERED =
      List.of(Code.DELETE, Code.CREATE, Code.BEFORE_IMAGE, Code.AFTER_IMAGE, Code.UPDATE);

  /** A date that may go on as a time, or a count since 1970. */
  private static final Pattern TIME =
      Pattern.compile(
          "\\d{4}[-/]\\d\\d?[-/]\\d\\d?([T ].*)?|\\d\\d?[-/.]\\d\\d?[-/.]\\d{4}( .*)?|[1-9]\\d{7,18}(\\.\\d+)?");

  /** What databases have for "never" in a column that may not be null. */
  private static final Pattern NO_TIME =
      Pattern.compile("(0000-00-00|0001-01-01|1970-01-01|9999-12-31).*|infinity");

  /** What a value says. */
  public enum Code {
    CREATE(Operation.WRITE, Kind.CREATE),
    UPDATE(Operation.WRITE, Kind.UPDATE),
    AFTER_IMAGE(Operation.WRITE, Kind.UPDATE),
    BEFORE_IMAGE(Operation.RETRACT, Kind.DELETE),
    DELETE(Operation.DELETE, Kind.DELETE);

    private final Operation operation;
    private final Kind kind;

    Code(Operation operation, Kind kind) {
      this.operation = operation;
      this.kind = kind;
    }

    public Kind kind() {
      return kind;
    }
  }

  private final String name;
  private final boolean flag;
  private final boolean fullLoad;

  /** Whether equal ordering values mean one commit, in which a key's delete precedes its insert. */
  private final boolean byCommit;

  private OperationColumn(String name, boolean flag, boolean fullLoad, boolean byCommit) {
    this.name = name;
    this.flag = flag;
    this.fullLoad = fullLoad;
    this.byCommit = byCommit;
  }

  /** The column of the file at this path; null where the feed has none. */
  public static @Nullable OperationColumn of(MergeConfig merge, String path) {
    boolean byCommit =
        !merge.sequenceBy().isEmpty()
            && merge.sequenceBy().stream()
                .allMatch(name -> name.matches("_?commit_(version|timestamp)|_?change_ordinal"));
    return switch (merge.cdc()) {
      case OP_COLUMN ->
          new OperationColumn(requireNonNull(merge.cdcColumn()), false, false, byCommit);
      case DELETED_COLUMN ->
          new OperationColumn(requireNonNull(merge.cdcColumn()), true, false, false);
      case DMS -> new OperationColumn(Dms.OP, false, Dms.isFullLoad(path), false);
      case NONE, DEBEZIUM -> null;
    };
  }

  public String name() {
    return name;
  }

  /** What a column of a like name is called for as long as this one is beside it. */
  public String standIn() {
    return NameRules.normalize(name) + "_as_data";
  }

  /**
   * Whether the column of this spelling holds data, although its name is the marker's once both are
   * normalised: {@code deleted} beside {@code __deleted}, or {@code op} beside DMS's {@code Op}.
   *
   * @param together whether some record has both of two columns, which are then not just two
   *     spellings
   */
  public boolean isNamesake(
      List<String> spelt, int position, BiPredicate<Integer, Integer> together) {
    String own = spelt.get(position);
    if (!NameRules.normalize(own).equals(NameRules.normalize(name))) {
      return false;
    }
    int exact = spelt.indexOf(name);
    if (fullLoad) {
      return position > 0 || exact != 0;
    }
    return (name.startsWith("_") && !own.startsWith("_"))
        || (exact >= 0 && exact != position && together.test(exact, position));
  }

  /** Whether a file without the column fails. Singer's taps may write theirs only in deletes. */
  public boolean isRequired() {
    return !fullLoad && !(flag && name.equals("_sdc_deleted_at"));
  }

  /** What a row with no value here asks for; null if that is unknown. */
  public @Nullable Operation whenBlank() {
    return flag || fullLoad ? Operation.WRITE : null;
  }

  /** The position among a file's names, or -1. */
  public int position(List<String> names) {
    int position = NameRules.find(names, name);
    // In a full load, only a leading Op is the service's own.
    return fullLoad && position > 0 ? -1 : position;
  }

  /** What the row asks for; null if that is unknown. */
  public @Nullable Operation read(Values values, int row) {
    Code code = code(values, row);
    return code == null
        ? null
        : code == Code.DELETE && byCommit ? Operation.RETRACT : code.operation;
  }

  /** What the row's value says; null if that is unknown. */
  public @Nullable Code code(Values values, int row) {
    if (values.isBlank(row)) {
      return whenBlank() == null ? null : Code.UPDATE;
    }
    if (values instanceof Values.Text text) {
      return code(text.cells().buffer(), text.cells().start(row), text.cells().end(row));
    }
    byte[] bytes = JsonNodes.text(values.node(row)).getBytes(UTF_8);
    return code(bytes, 0, bytes.length);
  }

  /** Why a row with this value, or with none, is rejected. */
  public String unknown(@Nullable String value) {
    return (value == null ? "the operation is missing" : "unknown operation '" + value + "'")
        + (flag
            ? "; true, 1, t, y, yes or a time deletes, and false, 0, f, n, no or null does not"
            : "; I, +, c, r, insert, create, U, ~, update or upsert writes, and D, - or delete deletes");
  }

  private @Nullable Code code(byte[] bytes, int start, int end) {
    Code code = flag ? ofFlag(bytes, start, end) : ofOperation(bytes, start, end);
    return code == null && whenBlank() != null && Keywords.isNull(bytes, start, end)
        ? Code.UPDATE
        : code;
  }

  private static @Nullable Code ofFlag(byte[] bytes, int start, int end) {
    if (Keywords.isAny(bytes, start, end, NO)) {
      return Code.UPDATE;
    }
    if (Keywords.isAny(bytes, start, end, YES)) {
      return Code.DELETE;
    }
    String text = new String(bytes, start, end - start, UTF_8);
    return NO_TIME.matcher(text).matches()
        ? Code.UPDATE
        : TIME.matcher(text).matches() ? Code.DELETE : null;
  }

  private @Nullable Code ofOperation(byte[] bytes, int start, int end) {
    if (Keywords.isAny(bytes, start, end, CREATES)) {
      return Code.CREATE;
    }
    if (Keywords.isAny(bytes, start, end, UPDATES)) {
      return Code.UPDATE;
    }
    if (Keywords.isAny(bytes, start, end, DELETES)) {
      return Code.DELETE;
    }
    if (Keywords.isAny(bytes, start, end, AFTER_IMAGES)) {
      return Code.AFTER_IMAGE;
    }
    if (Keywords.isAny(bytes, start, end, BEFORE_IMAGES)) {
      return Code.BEFORE_IMAGE;
    }
    // Other producers give numbers other meanings.
    int number = end - start == 1 && name.contains("$") ? bytes[start] - '1' : -1;
    return number >= 0 && number < NUMBERED.size() ? NUMBERED.get(number) : null;
  }
}
