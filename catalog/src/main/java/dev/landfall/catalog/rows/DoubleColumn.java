package dev.landfall.catalog.rows;

import java.util.Arrays;
import org.apache.iceberg.types.Type;

/** Doubles, and floats widened to them. A null cell holds 0. */
public final class DoubleColumn extends Column {
  double[] values;

  public DoubleColumn(Type type, int capacity) {
    super(type);
    values = new double[capacity];
  }

  public double getDouble(int row) {
    return values[row];
  }

  /** The backing array, valid up to {@link #size}; not to be changed. */
  public double[] values() {
    return values;
  }

  public void addDouble(double value) {
    if (size == values.length) {
      values = Arrays.copyOf(values, grown(values.length, size + 1));
    }
    values[size++] = value;
  }

  @Override
  public long bytes() {
    return 8L * size;
  }

  @Override
  void addPlaceholder() {
    addDouble(0);
  }

  @Override
  Object box(int row) {
    if (type().typeId() == Type.TypeID.FLOAT) {
      return (float) values[row];
    }
    return values[row];
  }

  @Override
  void unbox(Object value) {
    addDouble(((Number) value).doubleValue());
  }

  @Override
  void copy(Column other, int row) {
    addDouble(((DoubleColumn) other).values[row]);
  }

  @Override
  void copy(Column other, int[] rows, int from, int to) {
    for (int i = from; i < to; i++) {
      copy(other, rows[i]);
    }
  }
}
