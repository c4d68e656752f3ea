package dev.landfall.daemon.format.binary;

import dev.landfall.catalog.rows.Column;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Reads the successive values of one field of a Parquet schema. */
sealed interface ParquetNode permits ParquetLeaf, ParquetGroup {
  Type type();

  /** The next value, boxed. */
  @Nullable Object next();

  default void append(Column out) {
    out.add(next());
  }
}
