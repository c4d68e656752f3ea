package dev.landfall.daemon.format.table;

import dev.landfall.daemon.format.grid.Grid;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Joins a row of groups and the row of names below it, as "Q1" above "Units" gives "Q1 Units". */
final class TwoRowHeader {
  private TwoRowHeader() {}

  /** The names that this row and the next give together; null if they are not one header. */
  static @Nullable List<String> join(Grid grid, int upperRow, RowSource source) {
    int lowerRow = upperRow + 1;
    if (upperRow < 0
        || lowerRow >= grid.rows()
        || grid.ordinal(lowerRow) != grid.ordinal(upperRow) + 1) {
      return null;
    }
    int width = Math.max(grid.width(upperRow), grid.width(lowerRow));
    List<String> upper = padded(grid, upperRow, width);
    List<String> lower = padded(grid, lowerRow, width);
    // One cell at the table's edge is a title, however far it reaches.
    boolean title =
        CellKind.filled(grid, upperRow) == 1 && grid.indent(upperRow) <= grid.indent(lowerRow);
    if (title
        || !hasGroups(upper, lower)
        || IntStream.range(0, width).anyMatch(at -> !mayBeName(grid, lowerRow, at))) {
      return null;
    }
    int[] spans =
        IntStream.range(0, width)
            .map(at -> upper.get(at).isEmpty() ? 0 : source.mergedWidth(grid.line(upperRow), at))
            .toArray();
    boolean merged = Arrays.stream(spans).anyMatch(span -> span > 1);
    List<String> names = new ArrayList<>();
    boolean headsValues = false;
    for (int at = 0, group = -1; at < width; at++) {
      group = upper.get(at).isEmpty() ? group : at;
      boolean covered =
          group >= 0
              && (group == at
                  || (!lower.get(at).isEmpty() && (!merged || at < group + spans[group])));
      String above = covered ? upper.get(group) : "";
      names.add(above.equals(lower.get(at)) ? above : (above + " " + lower.get(at)).strip());
      headsValues |=
          covered
              && (group < at || (at > 0 && above.equals(upper.get(at - 1))))
              && ColumnKinds.of(grid, lowerRow + 1, at).hasValues();
    }

    boolean needed =
        !isDistinct(lower)
            || IntStream.range(0, width)
                .anyMatch(at -> lower.get(at).isEmpty() && !upper.get(at).isEmpty());
    if (merged) {
      // Names that suffice stay as they are, unless one is merged with the cell above it.
      return needed
              || IntStream.range(0, width)
                  .anyMatch(at -> !upper.get(at).isEmpty() && upper.get(at).equals(lower.get(at)))
          ? names
          : null;
    }
    boolean hasYears = lower.stream().anyMatch(FirstRow::isYear);
    return needed
            && headsValues
            && isDistinct(names)
            && !(hasYears && FirstRow.isData(grid, lowerRow, lowerRow + 1) && isDistinct(lower))
        ? names
        : null;
  }

  /** Whether a name below has a blank above it, or the same as its neighbour has. */
  private static boolean hasGroups(List<String> upper, List<String> lower) {
    return IntStream.range(1, upper.size())
        .anyMatch(
            at ->
                !lower.get(at).isEmpty()
                    && (upper.get(at).isEmpty() || upper.get(at).equals(upper.get(at - 1))));
  }

  private static boolean mayBeName(Grid grid, int row, int position) {
    return CellKind.of(grid, row, position) != CellKind.VALUE
        || FirstRow.isYear(grid.text(grid.firstCell(row) + position));
  }

  private static boolean isDistinct(List<String> names) {
    Set<String> seen = new HashSet<>();
    return names.stream().filter(name -> !name.isEmpty()).allMatch(seen::add);
  }

  private static List<String> padded(Grid grid, int row, int width) {
    List<String> cells = grid.texts(row);
    cells.addAll(Collections.nCopies(width - cells.size(), ""));
    return cells;
  }
}
