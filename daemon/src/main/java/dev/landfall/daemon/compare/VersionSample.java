package dev.landfall.daemon.compare;

import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.LongColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A sample, of bounded size, of the rows and values of one version of a file. */
final class VersionSample {
  static final int ROWS = 2048;
  static final int MOST_COLUMNS = 64;
  private static final int VALUES = 256;

  final HashSample rows = new HashSample(ROWS);
  final List<Values> columns = new ArrayList<>();
  long count;
  long lastLine;
  long lastRow;

  /** What one column holds. */
  static final class Values {
    final HashSample hashes = new HashSample(VALUES);

    /** Each value together with that of its row's first column. */
    final HashSample byFirst = new HashSample(VALUES);

    long earliest = Long.MAX_VALUE;
    long latest = Long.MIN_VALUE;

    /** How many of its times lie after all of the version before. */
    long later;

    private boolean timeless;

    boolean hasTimes() {
      return !timeless && latest != Long.MIN_VALUE;
    }
  }

  private final @Nullable VersionSample before;

  /** The sample of the version before, if there is one, must be complete when rows are added. */
  VersionSample(int width, @Nullable VersionSample before) {
    this.before = before;
    IntStream.range(0, width).forEach(i -> columns.add(new Values()));
  }

  void add(List<Column> values, int size, IntToLongFunction lines) {
    for (int row = 0; row < size; row++) {
      long line = lines.applyAsLong(row);
      long hash = 0;
      long first = 0;
      for (int i = 0; i < columns.size(); i++) {
        long cell = CellHashes.of(values.get(i), row);
        hash = CellHashes.add(hash, cell);
        first = i == 0 ? cell : first;
        if (cell != 0 && i < MOST_COLUMNS) {
          add(i, cell, values.get(i), row);
          columns.get(i).byFirst.add(CellHashes.add(first, cell), 0);
        }
      }
      rows.add(hash, line);
      count++;
      if (line >= lastLine) {
        lastLine = line;
        lastRow = hash;
      }
    }
  }

  private void add(int position, long hash, Column column, int row) {
    Values values = columns.get(position);
    values.hashes.add(hash, 0);
    values.timeless = values.timeless || !isTime(column, row);
    if (!values.timeless) {
      long time = CellHashes.time((LongColumn) column, row);
      values.earliest = Math.min(values.earliest, time);
      values.latest = Math.max(values.latest, time);
      values.later += before != null && time > before.columns.get(position).latest ? 1 : 0;
    }
  }

  /** A whole number counts if it spells a day, as 20240301 does. */
  private static boolean isTime(Column column, int row) {
    return switch (column.type().typeId()) {
      case DATE, TIMESTAMP, TIMESTAMP_NANO -> true;
      case INTEGER, LONG -> {
        long day = ((LongColumn) column).getLong(row);
        yield day > 19_000_000 && day < 21_000_000 && day / 100 % 100 <= 12 && day % 100 <= 31;
      }
      default -> false;
    };
  }
}
