package dev.landfall.daemon.read;

import dev.landfall.daemon.typing.Mark;
import dev.landfall.daemon.typing.Seen;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a file's values showed. It is small, and means something only to {@link RowReader}. */
public final class Evidence {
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

  /** Where there is a transform, the evidence of its input. */
  final @Nullable Evidence input;

  Evidence(
      List<Column> columns,
      boolean whole,
      boolean substantial,
      List<String> notices,
      @Nullable Evidence input) {
    this.columns = columns;
    this.whole = whole;
    this.substantial = substantial;
    this.notices = notices;
    this.input = input;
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
