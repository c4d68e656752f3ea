package dev.landfall.daemon.choose;

import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.daemon.source.Listed;
import org.jspecify.annotations.Nullable;

/**
 * A file that is due to be read.
 *
 * @param known what the manifest has for its path
 * @param loaded its own version in the table; null for a new file, also one that took the name of a
 *     file that {@code after-load} took away
 */
public record Candidate(
    Listed file,
    @Nullable FileRecord known,
    FileRecord.@Nullable Applied loaded,
    long placeTime,
    Cause cause) {
  /** Why the file is read. */
  public enum Cause {
    /** It is new or has changed, or its settings have. */
    DUE,
    /** It was held, and the user has approved it. */
    APPROVED,
    /** The user has asked for it to be applied again. */
    RELOAD,
    /** It is unchanged, but its delivery is applied again. */
    COMPANION,
    /** It was skipped as a copy, and the rows of its original may be about to go. */
    COPY
  }

  public String path() {
    return file.path();
  }

  public FileOrder.Place place() {
    return new FileOrder.Place(placeTime, file.path());
  }

  /** The manifest's record of this version, if none of its rows are loaded. */
  public FileRecord record(
      FileStatus status, @Nullable String reason, @Nullable String sha256, String settings) {
    FileRecord.Seen seen =
        new FileRecord.Seen(file.size(), file.modifiedMicros(), file.token(), sha256);
    FileRecord.Rejected rejected =
        known == null || loaded == null ? FileRecord.Rejected.NONE : known.rejectedWhenLoaded();
    return new FileRecord(
        path(), status, reason, seen, settings, placeTime, null, rejected, loaded);
  }

  public static boolean isVersion(Listed file, FileRecord.Seen seen) {
    return file.size() == seen.size()
        && file.modifiedMicros() == seen.modifiedMicros()
        && file.token().equals(seen.token());
  }
}
