package dev.landfall.daemon.format.table;

/**
 * What becomes of a row that is not plainly data.
 *
 * @param passedOver whether it is known to be none; otherwise it is in doubt, and rejected
 */
record RowVerdict(String reason, boolean passedOver) {
  static final RowVerdict TOTAL = new RowVerdict("a total of other rows", true);
  static final RowVerdict UNITS = new RowVerdict("the units of the columns", true);
  static final RowVerdict CLOSING = new RowVerdict("a closing line", true);
  static final RowVerdict RULE = new RowVerdict("a line of dashes", true);

  private static final String OR_DATA = ", or format.pass-over: false if it is data";

  static final RowVerdict WRONG_TOTAL =
      new RowVerdict(
          "it reads as a total, but the rows do not add up to it; set format.skip-footer to leave it out"
              + OR_DATA,
          false);
  static final RowVerdict MAYBE_CLOSING =
      new RowVerdict(
          "it may be a note below the table; set format.skip-footer to leave it out" + OR_DATA,
          false);
  static final RowVerdict MAYBE_NOTE =
      new RowVerdict(
          "it may be a note or a heading between the rows; set format.comment to leave it out"
              + OR_DATA,
          false);
  static final RowVerdict MAYBE_UNITS =
      new RowVerdict(
          "it has only text above columns of values, as a second header has; set format.skip-rows and format.names to leave it out"
              + OR_DATA,
          false);
}
