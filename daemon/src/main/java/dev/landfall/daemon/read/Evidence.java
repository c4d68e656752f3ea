package dev.landfall.daemon.read;

import dev.landfall.daemon.typing.Mark;
import dev.landfall.daemon.typing.Seen;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a file's values showed. It is small, and means something only to {@link RowReader}. */
public final class Evidence implements Serializable {
  /**
   * One column.
   *
   * @param name normalised and renamed
   * @param fromPath whether the path alone gives it
   */
  record Column(String name, Seen seen, Mark mark, boolean fromPath) {}

  final List<Column> columns;

  /** False for a sample of the file's head. */
  final boolean whole;

  /** Whether there is a row to write, or a header; else the file need not share a column. */
  final boolean substantial;

  final List<String> notices;

  /** Where there is a transform, how its input was typed. */
  final @Nullable TransformInput input;

  /** Whether these are the values that go into a transform, and not into the table. */
  boolean feedsTransform;

  Evidence(
      List<Column> columns,
      boolean whole,
      boolean substantial,
      List<String> notices,
      @Nullable TransformInput input) {
    this.columns = columns;
    this.whole = whole;
    this.substantial = substantial;
    this.notices = notices;
    this.input = input;
  }

  /** Shows nothing, and so only asks for another reading once the other files have spoken. */
  static Evidence deferred() {
    return new Evidence(List.of(), false, false, List.of(), null);
  }

  /** The same, with no need to share a column with anything. */
  Evidence ofTransformInput() {
    Evidence input = new Evidence(columns, whole, false, notices, null);
    input.feedsTransform = true;
    return input;
  }

  List<String> names() {
    return columns.stream().map(Column::name).toList();
  }

  @Nullable Column column(String name) {
    for (Column column : columns) {
      if (column.name().equals(name)) {
        return column;
      }
    }
    return null;
  }
}
