package dev.landfall.catalog.manifest;

import org.jspecify.annotations.Nullable;

/**
 * What the manifest knows of one path.
 *
 * @param seen the version that the status is about
 * @param settings the fingerprint of the configuration that decided so
 * @param place the modification time that gives the file its place in the order; a correction may
 *     keep an earlier one
 * @param copyOf for a skipped duplicate, the path of the original
 * @param applied the version whose rows went into the table, which may be an earlier one; null if
 *     there is none
 */
public record FileRecord(
    String path,
    FileStatus status,
    @Nullable String reason,
    Seen seen,
    String settings,
    long place,
    @Nullable String copyOf,
    Rejected rejected,
    @Nullable Applied applied) {
  /** One version of a file; {@code sha256} is null if it was not read. */
  public record Seen(long size, long modifiedMicros, String token, @Nullable String sha256) {}

  /**
   * How many rows of the file stand rejected; they are those that batches from {@code
   * sinceSequence} on have kept.
   */
  public record Rejected(long rows, long sinceSequence) {
    public static final Rejected NONE = new Rejected(0, Long.MAX_VALUE);
  }

  /**
   * A version that was loaded.
   *
   * @param lines how many lines it has, if it is text that can grow by whole rows; else 0
   * @param since the earliest {@code _loaded_at} of the file's rows. Older rows with its path are
   *     of another file of that name.
   * @param firstTurn when the file was first applied, by {@link BatchId#turnOf}
   * @param takenAway whether {@code after-load} moves or deletes this version, so that another at
   *     its path is a new file
   */
  public record Applied(
      String sha256,
      long size,
      long lines,
      long since,
      long firstTurn,
      long turn,
      boolean takenAway) {
    public Applied withTakenAway(boolean taken) {
      return new Applied(sha256, size, lines, since, firstTurn, turn, taken);
    }
  }

  /**
   * Its rejects if they are those of the version that was loaded, and not of one that failed since.
   */
  public Rejected rejectedWhenLoaded() {
    return applied != null && rejected.sinceSequence() <= BatchId.sequenceOf(applied.turn())
        ? rejected
        : Rejected.NONE;
  }

  public FileRecord with(FileStatus newStatus, @Nullable String newReason) {
    return new FileRecord(
        path, newStatus, newReason, seen, settings, place, null, rejected, applied);
  }

  public FileRecord with(Rejected newRejected, @Nullable Applied newApplied) {
    return new FileRecord(
        path, status, reason, seen, settings, place, copyOf, newRejected, newApplied);
  }

  public FileRecord with(Seen newSeen) {
    return new FileRecord(
        path, status, reason, newSeen, settings, place, copyOf, rejected, applied);
  }
}
