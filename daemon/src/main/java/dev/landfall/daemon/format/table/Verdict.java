package dev.landfall.daemon.format.table;

/**
 * What becomes of a row that is not plainly data.
 *
 * @param passedOver whether it is known to be none; otherwise it is in doubt, and rejected
 */
record Verdict(String reason, boolean passedOver) {
  static final Verdict TOTAL = new Verdict("a total of other rows", true);
  static final Verdict UNITS = new Verdict("the units of the columns", true);
  static final Verdict CLOSING = new Verdict("a closing line", true);
  static final Verdict RULE = new Verdict("a line of dashes", true);

  private static final String OR_DATA = ", or format.pass-over: false if it is data";

  static final Verdict WRONG_TOTAL =
      new Verdict(
          "it reads as a total, but the rows do not add up to it; set format.skip-footer to leave it out"
              + OR_DATA,
          false);
  static final Verdict MAYBE_CLOSING =
      new Verdict(
          "it may be a note below the table; set format.skip-footer to leave it out" + OR_DATA,
          false);
  static final Verdict MAYBE_NOTE =
      new Verdict(
          "it may be a note or a heading between the rows; set format.comment to leave it out"
              + OR_DATA,
          false);
  static final Verdict MAYBE_UNITS =
      new Verdict(
          "it has only text above columns of values, as a second header has; set format.skip-rows and format.names to leave it out"
              + OR_DATA,
          false);
}
