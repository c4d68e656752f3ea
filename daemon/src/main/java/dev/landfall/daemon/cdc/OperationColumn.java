package dev.landfall.daemon.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.rows.Operation;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.typing.JsonNodes;
import dev.landfall.daemon.typing.NameRules;
import dev.landfall.daemon.typing.Values;
import dev.landfall.daemon.typing.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A column that says what each row asks for. It is not stored. */
public final class OperationColumn {
  private static final String[] WRITES = {
    "i", "u", "+", "~", "c", "r", "insert", "create", "update", "upsert"
  };
  private static final String[] DELETES = {"d", "-", "delete"};
  private static final String[] YES = {"true", "1", "t", "y", "yes"};
  private static final String[] NO = {"false", "0", "f", "n", "no"};

  private final String name;
  private final boolean flag;
  private final boolean fullLoad;

  private OperationColumn(String name, boolean flag, boolean fullLoad) {
    this.name = name;
    this.flag = flag;
    this.fullLoad = fullLoad;
  }

  /** The column of the file at this path; null where the feed has none. */
  public static @Nullable OperationColumn of(MergeConfig merge, String path) {
    return switch (merge.cdc()) {
      case OP_COLUMN -> new OperationColumn(requireNonNull(merge.cdcColumn()), false, false);
      case DELETED_COLUMN -> new OperationColumn(requireNonNull(merge.cdcColumn()), true, false);
      case DMS -> new OperationColumn(Dms.OP, false, Dms.isFullLoad(path));
      case NONE, DEBEZIUM -> null;
    };
  }

  public String name() {
    return name;
  }

  /** Whether a file without the column fails. */
  public boolean isRequired() {
    return !fullLoad;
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
    if (values.isBlank(row)) {
      return whenBlank();
    }
    if (values instanceof Values.Text text) {
      return read(text.cells().buffer(), text.cells().start(row), text.cells().end(row));
    }
    byte[] bytes = JsonNodes.text(values.node(row)).getBytes(UTF_8);
    return read(bytes, 0, bytes.length);
  }

  /** Why a row with this value, or with none, is rejected. */
  public String unknown(@Nullable String value) {
    return (value == null ? "the operation is missing" : "unknown operation '" + value + "'")
        + (flag
            ? "; true, 1, t, y or yes deletes, and false, 0, f, n, no or null does not"
            : "; I, +, c, r, insert, create, U, ~, update or upsert writes, and D, - or delete deletes");
  }

  private @Nullable Operation read(byte[] bytes, int start, int end) {
    if (Words.isAny(bytes, start, end, flag ? NO : WRITES)) {
      return Operation.WRITE;
    }
    if (Words.isAny(bytes, start, end, flag ? YES : DELETES)) {
      return Operation.DELETE;
    }
    return Words.isNull(bytes, start, end) ? whenBlank() : null;
  }
}
