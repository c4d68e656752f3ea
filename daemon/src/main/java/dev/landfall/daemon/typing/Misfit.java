package dev.landfall.daemon.typing;

/**
 * Why a value does not fit its type.
 *
 * @param open whether a look at the whole file could make it fit, by another type or spelling
 */
public record Misfit(String reason, boolean open) {
  public static final Misfit DATE_IN_DOUBT = new Misfit("day and month could be swapped", true);

  static final Misfit MARK_IN_DOUBT =
      new Misfit(
          "nothing shows whether the decimal mark is a point or a comma; set `format.decimal-mark`",
          true);

  static final Misfit YEAR_IN_DOUBT =
      new Misfit(
          "its year of two digits would lie decades ahead, so the century is in doubt; set `format.first-year` to the first of the hundred years that can be meant",
          false);

  static final Misfit MONTH_IN_DOUBT =
      new Misfit("languages disagree on which month that is; write it as a number", true);
  static final Misfit ZONE_IN_DOUBT =
      new Misfit(
          "several zones go by that abbreviation; set `format.time-zone` to the one that is meant",
          false);
  static final Misfit NO_SUCH_TIME =
      new Misfit("there is no such date or time in the years 0 to 9999", false);
  static final Misfit OTHER_PATTERN = new Misfit("it does not follow the column's `format`", false);
  static final Misfit UNIT_IN_DOUBT =
      new Misfit(
          "it is unclear what it counts; give the column a `format`, such as epoch-seconds or yyyyMMddHHmm",
          false);
  static final Misfit NEW_NULL = new Misfit("it may stand for null in text too", true);
  static final Misfit LIKE_A_CODE = new Misfit("it is not a number", true);
  static final Misfit SPREADSHEET_ERROR = new Misfit("it is a spreadsheet's error", false);
  static final Misfit OTHER_CURRENCY =
      new Misfit(
          "its currency is not the column's; to take any, declare the type under `columns`", true);
  static final Misfit PERCENTAGE =
      new Misfit(
          "it is a percentage among whole numbers; to store 12% as 0.12, declare the type under `columns`",
          true);
  static final Misfit RESPELT_KEY =
      new Misfit(
          "as a number it could become one with another key; declare the key's type under `columns`",
          true);
  static final Misfit NOT_A_NUMBER = new Misfit("it is not a number", false);
  static final Misfit OTHER_MARK =
      new Misfit("its decimal mark differs from the column's; see `format.decimal-mark`", true);
  static final Misfit CODE = new Misfit("its leading zero or plus sign would be lost", true);
  static final Misfit ROUNDED = new Misfit("it would have to be rounded", true);
  static final Misfit OUT_OF_RANGE = new Misfit("it is out of range", true);
  static final Misfit NOT_A_BOOLEAN = new Misfit("it is neither true nor false", false);
  static final Misfit NOT_A_DATE =
      new Misfit("it is not a date or time in a known spelling", false);
  static final Misfit OTHER_ORDER =
      new Misfit("its day and month are not in the column's order; see `format.date-order`", true);
  static final Misfit DURATION = new Misfit("it is a duration, and no time of day", true);
  static final Misfit TIME_LOST = new Misfit("its time of day would be lost", true);
  static final Misfit OFFSET_LOST = new Misfit("its offset from UTC would be lost", false);
  static final Misfit SKIPPED_TIME =
      new Misfit("the clocks skip that time in the zone of `format.time-zone`", false);
  static final Misfit NOT_A_UUID = new Misfit("it is not a UUID", false);
  static final Misfit WRONG_LENGTH = new Misfit("it has another length", false);
  static final Misfit NOT_TEXT = new Misfit("it is not valid Unicode text", false);
  static final Misfit OTHER_KIND = new Misfit("it is another kind of value", false);
  static final Misfit UNTYPED = new Misfit("the column has no type yet", true);

  /** Whether the file's other values are as much in doubt, and a setting decides for them all. */
  public boolean failsFile() {
    return equals(MARK_IN_DOUBT) || equals(YEAR_IN_DOUBT) || equals(ZONE_IN_DOUBT);
  }
}
