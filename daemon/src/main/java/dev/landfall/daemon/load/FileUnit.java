package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.manifest.ContentDigest;
import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.config.SourceConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.fetch.LandedFile;
import dev.landfall.daemon.files.Candidate;
import dev.landfall.daemon.files.FileOrder;
import dev.landfall.daemon.mode.LoadMode;
import dev.landfall.daemon.source.FileChangedException;
import dev.landfall.daemon.source.Source;
import dev.landfall.daemon.source.SourceFile;
import dev.landfall.daemon.source.UnreadableFileException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One file on its way through a batch. On a cluster, a copy of it goes to an executor and back. */
final class FileUnit extends InputUnit {
  /** Equal for the files of one delivery. */
  final int delivery;

  final Candidate candidate;
  transient LandedFile content;
  final Map<String, String> pathColumns;

  /** When its versions start, in a history without {@code sequence-by}. */
  final long time;

  /** For a file that has only grown, the last line that was loaded before; else 0. */
  long afterLine;

  /** It begins with the whole of its loaded version. */
  boolean grown;

  /** A rotation has overwritten it, so it is another file than the one that was loaded. */
  boolean rotated;

  @Nullable String sha256;

  /** Known once it has been read whole. */
  @Nullable ContentDigest unpacked;

  /** For a new version of a loaded file, if that was worth finding out. */
  transient @Nullable VersionChange change;

  /** The keys, as text, that it has lost and takes back. */
  List<List<String>> retracted = List.of();

  /** The columns that the files before it had, and it has not. */
  List<String> lacking = List.of();

  /** For a file that came before, the watermarks as they stood then. */
  @Nullable Map<String, String> marksBefore;

  /** It is an export whose path lacks the column that should date it. */
  boolean undated;

  /** What {@link #content}, which does not travel, has seen. */
  private @Nullable String seenSha256;

  FileUnit(
      int place,
      int delivery,
      Candidate candidate,
      LandedFile content,
      Map<String, String> pathColumns,
      long time) {
    super(place);
    this.delivery = delivery;
    this.candidate = candidate;
    this.content = content;
    this.pathColumns = pathColumns;
    this.time = time;
  }

  String path() {
    return candidate.path();
  }

  boolean isApproved() {
    return candidate.isApproved();
  }

  ContentDigest digest() {
    return requireNonNull(unpacked);
  }

  /** Where its loaded version stands in the order, or else it does. */
  FileOrder.Place standing() {
    FileRecord.Applied loaded = candidate.loaded();
    return loaded == null ? candidate.place() : FileOrder.Place.of(path(), loaded);
  }

  /** Whether it has other content than was loaded, and not just more. */
  boolean isNewVersion() {
    FileRecord.Applied loaded = candidate.loaded();
    return loaded != null
        && !grown
        && !loaded.sha256().equals(sha256)
        && !loaded.content().sha256().equals(digest().sha256());
  }

  boolean hasShrunk() {
    return digest().size() < requireNonNull(candidate.loaded()).content().size();
  }

  /**
   * Whether it is plain delimited text whose last row has no line end. Packed text ends provably.
   */
  boolean endsInMidLine() {
    return done().facts().delimiter() != null
        && !done().facts().appendable()
        && digest().sha256().equals(sha256);
  }

  boolean retracts() {
    return !retracted.isEmpty();
  }

  /** The file that this very version was skipped as a copy of, if it was. */
  @Nullable String wasCopyOf() {
    FileRecord known = candidate.known();
    return known != null && !isReloaded() && Objects.equals(known.seen().sha256(), sha256)
        ? known.copyOf()
        : null;
  }

  boolean isCopyOf(String original) {
    return original.equals(wasCopyOf());
  }

  /**
   * Whether it is another file than the loaded one of its name, whose rows stay on record as its
   * predecessor's.
   */
  boolean succeeds(TableConfig config) {
    if (candidate.loaded() == null || unpacked == null || !isNewVersion()) {
      return false;
    }
    LoadMode mode = config.merge().loadMode();
    if (mode.keepsRowsByFile()) {
      return rotated || config.source().onChange() == SourceConfig.OnChange.APPEND;
    } else if (mode.changesNamedKeys()) {
      return config.merge().cdc() != MergeConfig.Cdc.NONE
          || (!retracts() && (leavesValues(config) || (change != null && change.lostKeys() > 0)));
    }
    return !mode.replacesTable() || leavesValues(config);
  }

  /** Whether stored values may stay that only its loaded version has. */
  private boolean leavesValues(TableConfig config) {
    return config.merge().partialUpdates()
        || config.merge().updateColumns() != null
        || !lacking.isEmpty()
        || (change != null && change.rows().blanksAColumn());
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
    return config.merge().loadMode().keepsRowsByFile()
        && isCorrection()
        && (isAlive() || is(Disposition.Kind.DUPLICATE))
        && !succeeds(config);
  }

  /** Whether reading it again before the next listing would only give the same result. */
  boolean isSettledForThisPoll() {
    return is(Disposition.Kind.UNAVAILABLE) || droppedAs() == FileStatus.FAILED;
  }

  void hold(String why, TableConfig config) {
    drop(FileStatus.HELD, Candidate.holdReason(why, config));
  }

  void dropAsCopyOf(String original) {
    drop(Disposition.duplicateOf(original));
  }

  void postpone(String reason) {
    if (!is(Disposition.Kind.UNAVAILABLE)) {
      drop(Disposition.Kind.DEFERRED.because(reason));
    }
  }

  /** Hashing the file also shows whether it was only cut short by a writer at work. */
  @Override
  void fail(Disposition why) {
    withSource(
        () -> {
          sha256 = content.sha256();
          drop(why);
        });
  }

  /** Runs work that reads the file. Trouble with this one file ends only its unit. */
  void withSource(Runnable work) {
    try {
      try {
        work.run();
      } catch (RuntimeException e) {
        content.rethrowTrouble();
        throw e;
      }
    } catch (FileChangedException e) {
      if (candidate.retried() && !e.isStillOpen()) {
        sha256 = null;
        drop(
            FileStatus.FAILED,
            "twice the source has listed it unchanged, and then given another version or none; check that its listings and its downloads agree on size, time and ETag");
      } else {
        drop(Disposition.Kind.UNAVAILABLE.because("it changed or vanished while it was read"));
      }
    } catch (UnreadableFileException e) {
      sha256 = null;
      drop(FileStatus.FAILED, String.valueOf(e.getMessage()));
    }
  }

  /** Before it travels. */
  void noteDigest() {
    seenSha256 = content.knownSha256();
  }

  /** On an executor. */
  void attach(Source source, SourceFile file) {
    content = new LandedFile(source, file, path());
    content.expect(seenSha256);
  }

  /** Takes over what a {@link FileReadTask} has left in a copy. */
  void adopt(FileUnit read) {
    content.expect(read.seenSha256);
    sha256 = read.sha256;
    unpacked = read.unpacked;
    adoptReading(read);
  }
}
