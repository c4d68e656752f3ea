package dev.landfall.daemon.typing;

/**
 * Why a value does not fit its type.
 *
 * @param open whether a look at the whole file could make it fit, by another type or spelling
 */
public record Misfit(String reason, boolean open) {
  /** Fails the file rather than the row. */
  public static final Misfit DATE_IN_DOUBT = new Misfit("day and month could be swapped", true);

  static final Misfit NOT_A_NUMBER = new Misfit("it is not a number", false);
  static final Misfit OTHER_MARK =
      new Misfit(
          "its decimal mark is in doubt or differs from the column's; see `format.decimal-mark`",
          true);
  static final Misfit CODE = new Misfit("its leading zero or plus sign would be lost", true);
  static final Misfit ROUNDED = new Misfit("it would have to be rounded", true);
  static final Misfit OUT_OF_RANGE = new Misfit("it is out of range", true);
  static final Misfit NOT_A_BOOLEAN = new Misfit("it is neither true nor false", false);
  static final Misfit NOT_A_DATE =
      new Misfit("it is not a date or time in a known spelling", false);
  static final Misfit OTHER_ORDER =
      new Misfit("its day and month are not in the column's order; see `format.date-order`", true);
  static final Misfit TIME_LOST = new Misfit("its time of day would be lost", true);
  static final Misfit OFFSET_LOST = new Misfit("its offset from UTC would be lost", false);
  static final Misfit SKIPPED_TIME =
      new Misfit("the clocks skip that time in the zone of `format.time-zone`", false);
  static final Misfit NOT_A_UUID = new Misfit("it is not a UUID", false);
  static final Misfit WRONG_LENGTH = new Misfit("it has another length", false);
  static final Misfit NOT_TEXT = new Misfit("it is not valid Unicode text", false);
  static final Misfit OTHER_KIND = new Misfit("it is another kind of value", false);
  static final Misfit UNTYPED = new Misfit("the column has no type yet", true);
}
