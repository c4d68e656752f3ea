package dev.landfall.daemon.typing;

/** How a column spells its numbers. */
public enum DecimalMark {
  /** A decimal point and no commas: the reading while nothing speaks for a decimal comma. */
  PLAIN,
  /** {@code 1,234.5} */
  POINT,
  /** {@code 1.234,5} */
  COMMA,
  /** Either may be meant, so no number with a point or a comma can be read. */
  UNKNOWN
}
