package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.read.ObservedTypes;
import dev.landfall.daemon.read.ReadResult;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Rows that load or fail as one, on their way through a batch: a file, or some of an upstream's.
 */
abstract class InputUnit implements Serializable {
  /** A unit that still outgrows the types after this many tries would never stop. */
  private static final int MOST_TRIES = 12;

  /** Its position in the batch. */
  final int place;

  final ReadAttempts readings;

  @Nullable ObservedTypes evidence;

  /** Whether its evidence changes the type of a stored column. */
  boolean widens;

  /** Null unless it is staged whole, in the batch's present types. */
  ReadResult.@Nullable Done done;

  private @Nullable ReadStats stats;
  private int tries;
  private @Nullable Disposition disposition;

  InputUnit(int place) {
    this.place = place;
    readings = new ReadAttempts(place);
  }

  /**
   * False for rows that are staged only to be compared: they are not counted, and cannot fail by
   * rejects.
   */
  boolean arrives() {
    return true;
  }

  /** Whether it is still to load. */
  final boolean isAlive() {
    return disposition == null;
  }

  /** Of a unit that is dropped. */
  final Disposition disposition() {
    return requireNonNull(disposition);
  }

  final boolean is(Disposition.Kind kind) {
    return disposition != null && disposition.kind() == kind;
  }

  /** The status that it was dropped with; null if it loads, or is left for later. */
  final @Nullable FileStatus droppedAs() {
    return disposition == null ? null : disposition.status();
  }

  final boolean isLeftForLater() {
    return disposition != null && disposition.status() == null;
  }

  final void drop(Disposition why) {
    disposition = why;
  }

  final void drop(FileStatus status, String reason) {
    drop(Disposition.of(status, reason));
  }

  final void fail(RuntimeException cause) {
    fail(Disposition.Kind.FAILED.because(String.valueOf(cause.getMessage())));
  }

  /** Drops it for a fault in its content. */
  void fail(Disposition why) {
    drop(why);
  }

  /** Of its last reading that reached the end. */
  final ReadStats stats() {
    return requireNonNull(stats);
  }

  final long rejected() {
    return stats == null ? 0 : stats.rejected();
  }

  final ReadResult.Done done() {
    return requireNonNull(done);
  }

  /**
   * Takes in how a reading went.
   *
   * @param earlierRows loaded from it before, and passed by in this reading
   */
  final void accept(ReadResult result, StagingSink sink, long earlierRows) {
    if (!(result instanceof ReadResult.Done whole)) {
      stats = null;
      evidence = ((ReadResult.Outgrown) result).evidence();
      if (++tries > MOST_TRIES) {
        throw new BadFileException(
            "its values keep calling for other types; declare the columns' types under columns");
      }
      return;
    }
    stats = sink.stats();
    StagingSink.Round round = sink.round();
    String failure =
        arrives() ? stats.tooManyRejects(round.config(), whole.filtered() + earlierRows) : null;
    if (failure != null) {
      fail(Disposition.Kind.REJECTED.because(failure));
      return;
    }
    done = whole;
    if (round.watermarks() != null && arrives()) {
      round.watermarks().advance(stats.moved());
    }
  }

  /** Forgets what was staged. A dropped unit keeps its figures, which name its rejects. */
  final void unstage() {
    done = null;
    stats = isAlive() ? null : stats;
    readings.onNewStage();
  }

  /** Takes over what an executor has left in a copy. */
  final void adoptReading(InputUnit read) {
    evidence = read.evidence;
    tries = read.tries;
    stats = read.stats;
    done = read.done;
    disposition = read.disposition;
  }
}
