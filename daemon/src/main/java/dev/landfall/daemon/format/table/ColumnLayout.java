package dev.landfall.daemon.format.table;

import dev.landfall.daemon.format.Limits;
import dev.landfall.daemon.format.grid.Grid;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Which positions of a row are columns. One without a name at either edge of the table is a column
 * only from its first value on.
 */
final class ColumnLayout {
  private final List<String> header;
  private final int firstNamed;
  private final int namedWidth;
  private final int fullWidth;
  private final BitSet shown = new BitSet();
  private List<String> names = List.of();
  private int[] positions = {};

  /** Sparse rows may have values anywhere, others only as far as the header has cells. */
  ColumnLayout(List<String> header, boolean sparse) {
    this.header = header;
    this.namedWidth = extent(header);
    this.fullWidth = sparse ? Limits.COLUMNS : header.size();
    int first = 0;
    while (first < namedWidth && header.get(first).isEmpty()) {
      first++;
    }
    this.firstNamed = first;
    shown.set(firstNamed, namedWidth);
    update();
  }

  /** The number of cells without the empty ones at the end. */
  static int extent(List<String> cells) {
    int extent = cells.size();
    while (extent > 0 && cells.get(extent - 1).isEmpty()) {
      extent--;
    }
    return extent;
  }

  List<String> names() {
    return names;
  }

  int[] positions() {
    return positions;
  }

  int namedWidth() {
    return namedWidth;
  }

  boolean isShort(Grid grid, int row) {
    return grid.width(row) < namedWidth;
  }

  boolean isLong(Grid grid, int row) {
    return grid.width(row) > fullWidth && grid.extent(row) > fullWidth;
  }

  /** Shows the nameless columns in which this row has a value. */
  void admit(Grid grid, int row) {
    admit(grid, row, 0, Math.min(firstNamed, grid.width(row)));
    admit(grid, row, namedWidth, grid.width(row));
  }

  private void admit(Grid grid, int row, int from, int to) {
    for (int position = from; position < to; position++) {
      if (!grid.isEmpty(grid.firstCell(row) + position)) {
        shown.set(position);
      }
    }
  }

  /** Brings the names and positions up to date with the rows admitted. */
  void update() {
    if (positions.length == shown.cardinality()) {
      return;
    }
    positions = shown.stream().toArray();
    List<String> updated = new ArrayList<>(positions.length);
    for (int position : positions) {
      String name = position < header.size() ? header.get(position) : "";
      // A blank name is numbered by its place, which must not shift as others appear.
      boolean moved = name.isEmpty() && position != updated.size();
      updated.add(moved ? "column_" + (position + 1) : name);
    }
    names = List.copyOf(updated);
  }
}
