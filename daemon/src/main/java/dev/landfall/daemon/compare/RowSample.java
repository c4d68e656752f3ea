package dev.landfall.daemon.compare;

import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.LongColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** A sample, of bounded size, of the rows and values of one version of a file. */
final class RowSample {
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
    long earliest = Long.MAX_VALUE;
    long latest = Long.MIN_VALUE;

    /** How many of its times lie after all of the version before. */
    long later;
  }

  private final @Nullable RowSample before;

  /** The sample of the version before, if there is one, must be complete when rows are added. */
  RowSample(int width, @Nullable RowSample before) {
    this.before = before;
    IntStream.range(0, width).forEach(i -> columns.add(new Values()));
  }

  void add(List<Column> values, int size, IntToLongFunction lines) {
    for (int row = 0; row < size; row++) {
      long line = lines.applyAsLong(row);
      long hash = 0;
      for (int i = 0; i < columns.size(); i++) {
        long cell = CellHashes.of(values.get(i), row);
        hash = CellHashes.add(hash, cell);
        if (cell != 0 && i < MOST_COLUMNS) {
          add(i, cell, values.get(i), row);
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
    Type.TypeID type = column.type().typeId();
    if (type == Type.TypeID.DATE
        || type == Type.TypeID.TIMESTAMP
        || type == Type.TypeID.TIMESTAMP_NANO) {
      long time = CellHashes.time((LongColumn) column, row);
      values.earliest = Math.min(values.earliest, time);
      values.latest = Math.max(values.latest, time);
      values.later += before != null && time > before.columns.get(position).latest ? 1 : 0;
    }
  }
}
