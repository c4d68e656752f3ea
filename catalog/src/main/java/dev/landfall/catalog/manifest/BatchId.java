package dev.landfall.catalog.manifest;

/**
 * Names one attempt at a commit.
 *
 * @param id random, so that rivals differ
 * @param sequence greater than that of every batch seen before, committed or not
 * @param parent the batch that it builds on; 0 for none
 */
public record BatchId(long id, long sequence, long parent) {
  private static final int FILE_BITS = 21;

  /** The most files that one batch can hold. */
  public static final int MOST_FILES = 1 << FILE_BITS;

  /** A number that rises with each file applied to the table. */
  public long turnOf(int file) {
    return sequence << FILE_BITS | file;
  }

  /** The sequence number of the batch in which a file had this turn. */
  public static long sequenceOf(long turn) {
    return turn >>> FILE_BITS;
  }
}
