package dev.landfall.daemon.load;

import dev.landfall.daemon.files.Candidate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A file that has lain skipped may be a backup or a stray, so new readers do not load it unasked.
 */
final class SkippedBeforeGuard implements Guard {
  @Override
  public @Nullable Disposition check(List<FileUnit> delivery, BatchState state) {
    return Guard.holdAny(
        delivery,
        unit ->
            unit.candidate.cause() == Candidate.Cause.REVISITED
                ? Candidate.SKIPPED_BEFORE
                    + ", and it can be read now; if it is not meant for this table, leave it out with source.exclude"
                : null);
  }
}
