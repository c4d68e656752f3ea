package dev.landfall.catalog.history;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.catalog.rows.RowBatch;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Applies an Iceberg filter to rows, as a scan does to files. For one thread. */
public final class RowFilter {
  private final Evaluator evaluator;

  /** The filter may compare only columns of the {@linkplain #supports supported} types. */
  public RowFilter(Schema schema, Expression filter) {
    evaluator = new Evaluator(schema.asStruct(), filter);
  }

  /**
   * Whether Iceberg orders the type's values as SQL does. It takes UUIDs as signed, keeps NaN out
   * of a file's bounds, tells -0.0 from 0.0, and reads a literal for nanoseconds as microseconds.
   */
  public static boolean supports(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN, INTEGER, LONG, DECIMAL, STRING, DATE, TIMESTAMP -> true;
      default -> false;
    };
  }

  /** A value of a generic record as Iceberg's expressions take it. */
  public static Object literal(Type type, Object value) {
    return requireNonNull(internal(Column.repeating(type, value, 1), 0));
  }

  /** Keeps every row that matches, and may keep rows with a null where the filter compares. */
  public RowBatch apply(RowBatch rows) {
    return rows.filter(row -> evaluator.eval(new Row(rows, row)));
  }

  private static @Nullable Object internal(Column column, int row) {
    if (column.isNull(row)) {
      return null;
    }
    return switch (column.type().typeId()) {
      case DATE -> Integer.valueOf((int) ((LongColumn) column).getLong(row));
      case TIMESTAMP -> Long.valueOf(((LongColumn) column).getLong(row));
      default -> column.get(row);
    };
  }

  private record Row(RowBatch rows, int row) implements StructLike {
    @Override
    public int size() {
      return rows.columns().size();
    }

    @Override
    public <T> @Nullable T get(int position, Class<T> type) {
      return type.cast(internal(rows.column(position), row));
    }

    @Override
    public <T> void set(int position, T value) {
      throw new UnsupportedOperationException();
    }
  }
}
