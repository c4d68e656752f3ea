package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.manifest.Manifest;
import dev.landfall.catalog.table.Batch;
import dev.landfall.daemon.choose.Candidate;
import dev.landfall.daemon.choose.FileOrder;
import dev.landfall.daemon.config.SourceConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.format.RawReader;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Writes down what became of a batch's files: a row of the manifest for each, and notices for the
 * user.
 */
final class Ledger {
  private final TableConfig config;
  private final Manifest manifest;
  private final Batch batch;
  private final boolean fullExtract;
  private final ManifestUpdate update;

  Ledger(LoadTarget target, BatchLoader<Job> loader, boolean fullExtract) {
    this.fullExtract = fullExtract;
    config = target.config();
    manifest = target.table().manifest();
    batch = loader.batch;
    update = loader.update;
  }

  void addWithdrawal(FileRecord file) {
    // After a truncate, a history or soft deletes still have rows that name the file.
    FileRecord.Applied applied = config.merge().keyed() ? file.applied() : null;
    update.add(
        file.with(FileStatus.REMOVED, "it disappeared, and its rows were deleted")
            .with(FileRecord.Rejected.NONE, applied == null ? null : applied.withTakenAway(true)));
  }

  void add(List<Job> delivery, Notes notes) {
    delivery.stream().filter(job -> !job.isAlive()).forEach(this::addDropped);
    long turn = batch.nextTurn();
    for (Job job : delivery) {
      if (job.isAlive()) {
        addLoaded(job, turn);
        notes.lastTurn = turn;
      }
    }
    if (notes.lastTurn == turn && config.merge().loadMode().replacesTable()) {
      supersedeHeld(delivery);
    }
  }

  private void addDropped(Job job) {
    Disposition dropped = job.disposition();
    if (dropped.status() == null) {
      return;
    }
    FileRecord file =
        job.candidate.record(dropped.status(), dropped.reason(), job.sha256, config.fingerprint());
    FileRecord.Applied loaded = job.candidate.loaded();
    if (job.is(Disposition.Kind.UNCHANGED)) {
      file =
          file.with(FileStatus.LOADED, null)
              .with(
                  file.rejected(),
                  requireNonNull(loaded).repacked(requireNonNull(job.sha256), job.content.size()));
    } else if (dropped.original() != null) {
      retire(job);
      file = file.asCopyOf(dropped.original());
    } else if (job.candidate.cause() == Candidate.Cause.REVISITED
        && dropped.status() == FileStatus.FAILED) {
      // It was no trouble before, and nobody has asked for it.
      file = job.candidate.record(FileStatus.SKIPPED, dropped.reason(), null, config.fingerprint());
    } else if (job.is(Disposition.Kind.REJECTED)
        && (job.afterLine == 0 || file.rejected().rows() == 0)) {
      // The lines before a growth are not read again, so their rejects must not give way to these.
      file = file.with(update.keepRejects(job), file.applied());
    }
    update.add(file);
  }

  /** The files of one delivery share a turn, since none was applied after another. */
  private void addLoaded(Job job, long turn) {
    Haul haul = job.haul();

    FileRecord file =
        job.candidate.record(FileStatus.LOADED, null, job.sha256, config.fingerprint());
    FileRecord.Applied before = retire(job) ? null : job.candidate.loaded();
    RawReader.Facts facts = job.done().facts();
    String unread =
        facts.unread().isEmpty()
            ? null
            : String.join(", ", facts.unread().stream().limit(5).toList());
    long earlierRows = job.afterLine > 0 ? requireNonNull(before).details().rows() : 0;
    FileRecord.Details details =
        new FileRecord.Details(
            job.digest(),
            job.candidate.placeTime(),
            (earlierRows < 0 ? job.afterLine : earlierRows)
                + haul.taken()
                + haul.skipped()
                + haul.rejected()
                + job.done().filtered(),
            job.candidate.marker(),
            job.grown,
            fullExtract,
            unread);
    boolean anew = before == null || job.replacesRows(config);
    FileRecord.Applied applied =
        new FileRecord.Applied(
            requireNonNull(job.sha256),
            job.content.size(),
            facts.appendable() ? facts.lines() : 0,
            before == null ? batch.loadedAt() : before.since(),
            before == null ? batch.nextTurn() : before.firstTurn(),
            turn,
            config.source().takesAway(unread == null),
            details,
            anew && job.candidate.cause() != Candidate.Cause.MOVED
                ? List.of()
                : requireNonNull(before).earlierPaths());
    if (unread != null && config.source().afterLoad() == SourceConfig.AfterLoad.DELETE) {
      file =
          file.with(
              FileStatus.LOADED,
              "after-load leaves it in place, since " + unread + " in it went unread");
      update.notice(job.path() + ": " + file.reason());
    }
    // A file that grew still has the rejects of its earlier lines.
    FileRecord.Rejected earlier = job.afterLine > 0 ? file.rejected() : FileRecord.Rejected.NONE;
    FileRecord.Rejected rejected =
        haul.rejected() + haul.passedOver() == 0
            ? earlier
            : new FileRecord.Rejected(
                earlier.rows() + haul.rejected(),
                Math.min(earlier.sinceSequence(), batch.id().sequence()));
    update.addLoaded(file.with(rejected, applied), job);
    if (job.replacesRows(config)
        && job.isNewVersion()
        && config.source().onChange() == null
        && !job.isReloaded()) {
      update.notice(job.path() + ": it was corrected, so its new rows replace its old ones");
    }
  }

  /** Puts the loaded version on record as a predecessor, if the new one is another file. */
  private boolean retire(Job job) {
    if (job.succeeds(config)) {
      FileRecord known = requireNonNull(job.candidate.known());
      FileRecord.Applied loaded = requireNonNull(job.candidate.loaded());
      update.add(
          known
              .with(
                  new FileRecord.Seen(
                      loaded.size(), known.seen().modifiedMicros(), "", loaded.sha256()))
              .overwritten());
    }
    return job.succeeds(config);
  }

  private void supersedeHeld(List<Job> delivery) {
    FileOrder order = new FileOrder(config);
    Job last = delivery.get(delivery.size() - 1);
    Set<String> own = delivery.stream().map(Job::path).collect(Collectors.toSet());
    for (FileRecord held : manifest.files()) {
      if (held.status() == FileStatus.HELD
          && !own.contains(held.path())
          && order.compare(new FileOrder.Place(held.place(), held.path()), last.candidate.place())
              < 0) {
        update.add(
            held.with(
                FileStatus.SKIPPED, "it was held, and " + last.path() + " has superseded it"));
      }
    }
  }
}
