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
import dev.landfall.daemon.source.FileChangedException;
import dev.landfall.daemon.source.Listed;
import dev.landfall.daemon.source.Source;
import dev.landfall.daemon.source.UnreadableFileException;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One file on its way through a batch. On a cluster, a copy of it goes to an executor and back. */
final class Job implements Serializable {
  /**
   * Why a file does not load.
   *
   * @param status null if it is left for later, with nothing recorded
   */
  record Dropped(@Nullable FileStatus status, String reason) {}

  final int place;
  final Candidate candidate;
  transient LandedFile content;
  final Readings readings;
  final Map<String, String> pathColumns;

  /** When its versions start, in a history without {@code sequence-by}. */
  final long time;

  /** For a file that has only grown, the last line that was loaded before; else 0. */
  long afterLine;

  @Nullable String sha256;

  /** For a file that came before, the watermarks as they stood then. */
  @Nullable Map<String, String> marksBefore;

  @Nullable Evidence evidence;

  /** How often it has outgrown the types. */
  int tries;

  /** Whether its evidence changes the type of a stored column. */
  boolean widens;

  /** Its last reading; {@link #done} tells whether that was whole. */
  @Nullable Haul haul;

  ReadResult.@Nullable Done done;
  @Nullable Dropped dropped;
  @Nullable String copyOf;
  boolean failedByRejects;

  /** The source would not give this version. */
  boolean outOfReach;

  /** It turned out to have the bytes that are loaded. */
  boolean restored;

  /** It has changed, and {@code on-change} is {@code ignore}. */
  boolean ignored;

  /** It is an export whose path lacks the column that should date it. */
  boolean undated;

  /** What {@link #content}, which does not travel, has seen. */
  private @Nullable String digest;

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
    readings = new Readings(place);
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
    return isCompanion() || isReloaded();
  }

  boolean isCompanion() {
    return candidate.cause() == Candidate.Cause.COMPANION;
  }

  /** Whether this is another version of a loaded file, and not just a longer one. */
  boolean isCorrection() {
    return candidate.loaded() != null && afterLine == 0 && !isCompanion();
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

  Haul haul() {
    return requireNonNull(haul);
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

  /** Hashing the file also shows whether it was only cut short by a writer at work. */
  void fail(String reason) {
    withSource(
        () -> {
          sha256 = content.sha256();
          drop(FileStatus.FAILED, reason);
        });
  }

  /** Runs work that reads the file. Trouble with this one file ends only its job. */
  void withSource(Runnable work) {
    try {
      try {
        work.run();
      } catch (RuntimeException e) {
        content.rethrowTrouble();
        throw e;
      }
    } catch (FileChangedException e) {
      outOfReach = true;
      postpone("it changed or vanished while it was read");
    } catch (UnreadableFileException e) {
      sha256 = null;
      drop(FileStatus.FAILED, String.valueOf(e.getMessage()));
    }
  }

  /** Before it travels. */
  void noteDigest() {
    digest = content.knownSha256();
  }

  /** On an executor. */
  void attach(Source source, Listed file) {
    content = new LandedFile(source, file, path());
    content.expect(digest);
  }

  /** Takes over what a {@link Pass} has left in a copy. */
  void adopt(Job read) {
    content.expect(read.digest);
    sha256 = read.sha256;
    evidence = read.evidence;
    tries = read.tries;
    haul = read.haul;
    done = read.done;
    dropped = read.dropped;
    failedByRejects = read.failedByRejects;
    outOfReach = read.outOfReach;
  }
}
