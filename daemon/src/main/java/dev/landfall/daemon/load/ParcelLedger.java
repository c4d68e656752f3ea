package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.manifest.Manifest;
import dev.landfall.catalog.merge.Lineages;
import dev.landfall.catalog.table.Batch;
import dev.landfall.daemon.config.TableConfig;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives parcels the rows in the manifest by which {@code files}, {@code rejects} and {@code
 * approve} know them.
 */
final class ParcelLedger {

  private final TableConfig config;
  private final Manifest manifest;
  private final Batch batch;
  private final ManifestUpdate update;

  /** The names whose state this batch has settled. */
  private final Set<String> named = new HashSet<>();

  ParcelLedger(LoadTarget target, BatchLoader<ParcelJob> loader) {
    config = target.config();
    manifest = target.table().manifest();
    batch = loader.batch;
    update = loader.update;
  }

  /**
   * Records the jobs, and closes the trouble of any name that is neither theirs nor still pending.
   */
  void add(List<ParcelJob> jobs, Set<String> pending) {
    Map<Long, Long> turns = new HashMap<>();
    for (ParcelJob job : jobs) {
      if (job.isAlive()) {
        addLoaded(job, turns.computeIfAbsent(job.parcel.delivery(), unused -> batch.nextTurn()));
      }
    }
    // Trouble comes last, so that a later parcel of the same name does not hide it.
    jobs.stream().filter(job -> !job.isAlive()).forEach(this::addDropped);
    for (FileRecord file : List.copyOf(manifest.files())) {
      boolean open = file.status().needsAttention() || file.status() == FileStatus.WAITING;
      if (open && !named.contains(file.path()) && !pending.contains(file.path())) {
        update.add(
            file.with(FileStatus.SKIPPED, "later changes upstream have superseded it")
                .with(FileRecord.Rejected.NONE, file.applied()));
      }
    }
  }

  void addVanished(String name) {
    FileRecord file = requireNonNull(update.file(name));
    update.add(
        file.with(FileStatus.REMOVED, "its rows have left the upstream")
            .with(FileRecord.Rejected.NONE, file.applied()));
  }

  private void addLoaded(ParcelJob job, long turn) {
    String name = job.parcel.name();
    FileRecord before = update.file(name);
    if (job.parcel.origin() == null && before == null && job.rejected() == 0) {
      return;
    }

    FileRecord.Rejected rejected =
        before == null
                || before.status() != FileStatus.LOADED
                || (job.parcel.replaces() && !named.contains(name))
            ? FileRecord.Rejected.NONE
            : before.rejected();
    if (job.rejected() > 0) {
      rejected =
          new FileRecord.Rejected(
              rejected.rows() + job.rejected(),
              Math.min(rejected.sinceSequence(), batch.id().sequence()));
    }

    FileRecord.Applied earlier = before == null ? null : before.applied();
    FileRecord.Applied applied =
        new FileRecord.Applied(
            "",
            0,
            0,
            earlier == null ? arrival(job) : Math.min(earlier.since(), arrival(job)),
            earlier == null ? turn : earlier.firstTurn(),
            turn,
            false,
            FileRecord.Details.assumed("", 0, 0),
            List.of());
    update.addLoaded(recordOf(job, FileStatus.LOADED, rejected, applied), job);
    named.add(name);
  }

  private void addDropped(ParcelJob job) {
    FileRecord before = update.file(job.parcel.name());
    FileRecord.Rejected rejected = before == null ? FileRecord.Rejected.NONE : before.rejected();
    FileRecord.Applied applied = before == null ? null : before.applied();
    FileStatus status = requireNonNull(job.droppedAs());
    boolean isNews = !recordOf(job, status, rejected, applied).equals(before);
    if (isNews && status == FileStatus.FAILED && job.rejected() > 0) {
      rejected = update.keepRejects(job);
    }
    update.add(recordOf(job, status, rejected, applied));
    named.add(job.parcel.name());
  }

  private FileRecord recordOf(
      ParcelJob job,
      FileStatus status,
      FileRecord.Rejected rejected,
      FileRecord.@Nullable Applied applied) {
    FileRecord.Seen seen = new FileRecord.Seen(0, arrival(job), Parcel.VERSION, null);
    return new FileRecord(
        job.parcel.name(),
        status,
        job.isAlive() ? null : job.disposition().reason(),
        seen,
        config.fingerprint(),
        arrival(job),
        null,
        rejected,
        applied);
  }

  private static long arrival(ParcelJob job) {
    Lineages.Origin origin = job.parcel.origin();
    return origin == null || origin.loadedAt() == null ? job.parcel.time() : origin.loadedAt();
  }
}
