package dev.landfall.catalog.write;

import dev.landfall.catalog.rows.RowBatch;

/**
 * Sees rows as they go into data files, from any thread. The key index is built this way, without
 * reading them back.
 */
public interface WriteListener {
  WriteListener NONE = (location, firstPosition, rows) -> {};

  void written(String location, long firstPosition, RowBatch rows);
}
