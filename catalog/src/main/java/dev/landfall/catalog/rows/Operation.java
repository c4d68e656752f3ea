package dev.landfall.catalog.rows;

/** What an incoming row asks for. */
public enum Operation {
  /** Insert the row, or update its key. */
  WRITE,
  /** Delete the key. Only the key and the ordering values need be there. */
  DELETE,
  /** The row was rejected but its key is known, so a full export must not remove that key. */
  KEEP,
  /** Empty the table. Only the ordering values, if any, are there. */
  TRUNCATE,
  /**
   * The row as it was before an update. It deletes the key, unless the row's next image has come
   * first with the same ordering values.
   */
  RETRACT
}
