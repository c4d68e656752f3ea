package dev.landfall.daemon.format.table;

import dev.landfall.daemon.config.FormatConfig;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.ReadHints;
import dev.landfall.daemon.format.grid.Grid;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/**
 * How a table starts.
 *
 * @param names one for each position, blank ones included
 * @param header the cells of the header row; empty if there is none
 * @param firstDataRow in the first grid
 */
record Heading(List<String> names, List<String> header, int firstDataRow, List<String> notices) {
  static Heading of(Grid grid, ReadHints hints, boolean sparse) {
    FormatConfig format = hints.format();
    if (Boolean.FALSE.equals(format.header())) {
      return headerless(grid, hints);
    }
    boolean named = !format.names().isEmpty();
    int row =
        format.skipRows() != null
            ? 0
            : new HeaderFinder(grid, sparse || format.padShortRows())
                .find(named ? null : hints.knownColumn());
    if (named && format.header() == null && !isPlainlyHeader(grid, row, format.names())) {
      return headerless(grid, hints);
    }
    if (grid.defect(row) != null) {
      throw new BadFileException("line " + grid.line(row) + ", the header: " + grid.defect(row));
    }
    List<String> header = grid.texts(row);
    List<String> notices = notices(grid, row, format);
    boolean underlined = row + 1 < grid.rows() && isRule(grid, row + 1);
    if (underlined) {
      notices.add("passed over the dashes below the header, on line " + grid.line(row + 1));
    }
    return new Heading(
        named ? format.names() : header, header, row + (underlined ? 2 : 1), notices);
  }

  /** As database consoles print. A single dash is a null. */
  private static boolean isRule(Grid grid, int row) {
    List<String> cells = grid.texts(row);
    return cells.stream().allMatch(cell -> cell.matches("-+"))
        && cells.stream().anyMatch(cell -> cell.length() > 2);
  }

  private static Heading headerless(Grid grid, ReadHints hints) {
    UnaryOperator<List<String>> positional = hints.positionalNames();
    List<String> names =
        positional == null ? hints.format().names() : positional.apply(grid.texts(0));
    if (names.isEmpty()) {
      throw new BadFileException("a file without a header needs format.names");
    }
    return new Heading(names, List.of(), 0, List.of());
  }

  /** Where names are given, a row is dropped only if it repeats them or is text above values. */
  private static boolean isPlainlyHeader(Grid grid, int row, List<String> names) {
    List<String> cells = grid.texts(row).subList(0, grid.extent(row));
    if (lettersOf(cells).equals(lettersOf(names))) {
      return true;
    }
    return row == 0 && isTextAboveValues(grid, row, false);
  }

  private static List<String> lettersOf(List<String> names) {
    return names.stream()
        .map(name -> name.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}]", ""))
        .toList();
  }

  /** Whether the row is text, and one or half of its cells head a column that has only values. */
  private static boolean isTextAboveValues(Grid grid, int row, boolean half) {
    int filled = Look.filled(grid, row);
    if (Look.TEXT.countIn(grid, row) < filled) {
      return false;
    }
    int above = 0;
    for (int position = 0; position < grid.width(row); position++) {
      if (Look.of(grid, row, position) == Look.TEXT
          && ColumnLook.of(grid, row + 1, position).onlyValues()) {
        above++;
      }
    }
    return above > 0 && (!half || (above * 2 >= filled && (above > 1 || above == filled)));
  }

  private static List<String> notices(Grid grid, int row, FormatConfig format) {
    List<String> notices = new ArrayList<>();
    String line = "line " + grid.line(row);
    if (row > 0) {
      notices.add(
          "passed over %s above the header on %s; set format.skip-rows if that is wrong"
              .formatted(row == 1 ? "1 row" : row + " rows", line));
    }
    boolean sparseHeader =
        row + 1 < grid.rows() && Look.filled(grid, row) * 2 < Look.filled(grid, row + 1);
    if (format.header() == null && (sparseHeader || Look.VALUE.countIn(grid, row) > 0)) {
      notices.add(
          line
              + " was taken as the header though it does not look like one; set format.header,"
              + " with format.names or format.skip-rows if it is not");
    }
    if (row + 2 < grid.rows() && !isRule(grid, row + 1) && isTextAboveValues(grid, row + 1, true)) {
      notices.add(
          "line "
              + grid.line(row + 1)
              + " has only text above columns of values, as a row of units has, and was read as"
              + " data; to leave it out set format.skip-rows, format.names and format.header: false");
    }
    return notices;
  }
}
