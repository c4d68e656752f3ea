package dev.landfall.catalog.merge;

import dev.landfall.catalog.rows.Operation;

/**
 * Names an incoming row in one number that sorts in order of arrival: its file's place in the
 * batch, which reading of that file it is from, its number, whether it has absent cells, and its
 * operation.
 */
final class Arrival {
  /** Marks a row that the merge itself put together. */
  static final long COMPOSED = -1;

  static final int MOST_READINGS = 64;

  private static final Operation[] OPERATIONS = Operation.values();

  private Arrival() {}

  @SuppressWarnings("EnumOrdinal") // Never stored beyond the batch.
  static long of(int file, int reading, int row, boolean partial, Operation operation) {
    return (long) file << 40
        | (long) reading << 34
        | (long) row << 3
        | (partial ? 4 : 0)
        | operation.ordinal();
  }

  static int file(long arrival) {
    return (int) (arrival >>> 40);
  }

  static int reading(long arrival) {
    return (int) (arrival >>> 34) & (MOST_READINGS - 1);
  }

  static int row(long arrival) {
    return (int) (arrival >>> 3) & Integer.MAX_VALUE;
  }

  /** The file and the reading together. */
  static long source(long arrival) {
    return arrival >>> 34;
  }

  static long withRow(long arrival, int row) {
    return source(arrival) << 34 | (long) row << 3 | (arrival & 7);
  }

  static boolean isPartial(long arrival) {
    return (arrival & 4) != 0;
  }

  static Operation operation(long arrival) {
    return OPERATIONS[(int) arrival & 3];
  }
}
