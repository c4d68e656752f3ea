package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.daemon.choose.Candidate;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.config.SourceConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.fetch.LandedFile;
import dev.landfall.daemon.read.Evidence;
import dev.landfall.daemon.read.ReadResult;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One file on its way through a batch. */
final class Job {
  /**
   * Why a file does not load.
   *
   * @param status null if it is left for later, with nothing recorded
   */
  record Dropped(@Nullable FileStatus status, String reason) {}

  final int place;
  final Candidate candidate;
  final LandedFile content;
  final Map<String, String> pathColumns;

  /** When its versions start, in a history without {@code sequence-by}. */
  final long time;

  /** For a file that has only grown, the last line that was loaded before; else 0. */
  long afterLine;

  @Nullable String sha256;
  @Nullable Evidence evidence;

  /** Whether its evidence changes the type of a stored column. */
  boolean widens;

  /** Its last reading; {@link #done} tells whether that was whole. */
  @Nullable Intake intake;

  ReadResult.@Nullable Done done;
  @Nullable Dropped dropped;
  @Nullable String copyOf;
  boolean failedByRejects;

  /** The source would not give this version. */
  boolean outOfReach;

  /** It turned out to have the bytes that are loaded. */
  boolean restored;

  /** It is an export whose path lacks the column that should date it. */
  boolean undated;

  Job(
      int place,
      Candidate candidate,
      LandedFile content,
      Map<String, String> pathColumns,
      long time) {
    this.place = place;
    this.candidate = candidate;
    this.content = content;
    this.pathColumns = pathColumns;
    this.time = time;
  }

  String path() {
    return candidate.path();
  }

  boolean isAlive() {
    return dropped == null;
  }

  boolean isApproved() {
    return candidate.cause() == Candidate.Cause.APPROVED || isReloaded();
  }

  boolean isReloaded() {
    return candidate.cause() == Candidate.Cause.RELOAD;
  }

  /** Whether it stands loaded as it is, and so keeps its record if its delivery does not load. */
  boolean isBystander() {
    return candidate.cause() == Candidate.Cause.COMPANION || isReloaded();
  }

  /** Whether this is another version of a loaded file, and not just a longer one. */
  boolean isCorrection() {
    return candidate.loaded() != null
        && afterLine == 0
        && candidate.cause() != Candidate.Cause.COMPANION;
  }

  /**
   * Whether the rows that it had in an append table go. They do also when its new bytes are a copy.
   */
  boolean replacesRows(TableConfig config) {
    return config.merge().mode() == MergeConfig.Mode.APPEND
        && (config.source().onChange() != SourceConfig.OnChange.APPEND || isReloaded())
        && isCorrection()
        && (isAlive() || copyOf != null);
  }

  /** Whether reading it again before the next listing would only give the same result. */
  boolean isSettledForThisPoll() {
    return outOfReach || (dropped != null && dropped.status() == FileStatus.FAILED);
  }

  Intake intake() {
    return requireNonNull(intake);
  }

  ReadResult.Done done() {
    return requireNonNull(done);
  }

  void drop(FileStatus status, String reason) {
    dropped = new Dropped(status, reason);
  }

  void postpone(String reason) {
    dropped = new Dropped(null, reason);
  }
}
