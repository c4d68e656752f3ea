package dev.landfall.daemon.typing;

/**
 * How many of a column's values are of each kind. Nulls and a spreadsheet's errors are of none.
 *
 * @param words all that is neither a number, a date nor a truth value
 */
public record Counts(long numbers, long moments, long booleans, long words) {
  static final Counts NONE = new Counts(0, 0, 0, 0);

  /** Up to one value in this many is a stray, and has no say in its column. */
  private static final int STRAYS = 100;

  static boolean areStrays(long few, long all) {
    return few * STRAYS <= all;
  }

  Counts plus(Counts other) {
    return new Counts(
        numbers + other.numbers,
        moments + other.moments,
        booleans + other.booleans,
        words + other.words);
  }

  long all() {
    return numbers + moments + booleans + words;
  }

  /** Those of the commonest kind but words. */
  long commonest() {
    return Math.max(numbers, Math.max(moments, booleans));
  }

  /** The family of all values but the strays; 0 if there is none. */
  long greatMajority() {
    long most = commonest();
    if (most == 0 || !areStrays(all() - most, all())) {
      return 0;
    }
    return most == numbers
        ? ValueSummary.NUMBER
        : most == moments ? ValueSummary.MOMENT : ValueSummary.BOOLEAN;
  }
}
