package dev.landfall.daemon.typing;

/** How a column spells its numbers. */
public enum Mark {
  /** A decimal point and no commas: the reading while a file has shown nothing else. */
  PLAIN,
  /** {@code 1,234.5} */
  POINT,
  /** {@code 1.234,5} */
  COMMA
}
