package dev.landfall.daemon.format.binary;

import dev.landfall.catalog.rows.Column;
import org.apache.iceberg.types.Type;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.jspecify.annotations.Nullable;

/** Takes the values of one ORC type out of the library's vectors. */
sealed interface OrcNode {
  Type type();

  /** A value, boxed. */
  @Nullable Object get(ColumnVector vector, int row);

  default void append(ColumnVector vector, int row, Column out) {
    out.add(get(vector, row));
  }

  /** Moves a value that is not null to a column. */
  interface Appender {
    void append(ColumnVector vector, int index, Column out);
  }

  /** Builds a nested value that is not null. */
  interface Assembler {
    Object assemble(ColumnVector vector, int index);
  }

  record Scalar(Leaf leaf, Appender appender) implements OrcNode {
    @Override
    public Type type() {
      return leaf.type();
    }

    @Override
    public void append(ColumnVector vector, int row, Column out) {
      int index = indexOf(vector, row);
      if (index < 0) {
        out.addNull();
      } else {
        appender.append(vector, index, out);
      }
    }

    @Override
    public @Nullable Object get(ColumnVector vector, int row) {
      Column scratch = leaf.scratch();
      append(vector, row, scratch);
      return Leaf.last(scratch);
    }
  }

  record Nested(Type type, Assembler assembler) implements OrcNode {
    @Override
    public @Nullable Object get(ColumnVector vector, int row) {
      int index = indexOf(vector, row);
      return index < 0 ? null : assembler.assemble(vector, index);
    }
  }

  /** Where a vector keeps a row's value; -1 for a null. */
  private static int indexOf(ColumnVector vector, int row) {
    int index = vector.isRepeating ? 0 : row;
    return vector.noNulls || !vector.isNull[index] ? index : -1;
  }
}
