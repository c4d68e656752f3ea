package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.manifest.Manifest;
import dev.landfall.catalog.merge.Lineages;
import dev.landfall.catalog.table.Batch;
import dev.landfall.daemon.config.TableConfig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives parcels the rows in the manifest by which {@code files}, {@code rejects} and {@code
 * approve} know them.
 */
final class ParcelLedger {

  final List<FileRecord> recorded = new ArrayList<>();
  final List<String> notices = new ArrayList<>();

  private final Map<String, FileRecord> latest = new HashMap<>();
  private final TableConfig config;
  private final Manifest manifest;
  private final Batch batch;

  ParcelLedger(TableConfig config, Manifest manifest, Batch batch) {
    this.config = config;
    this.manifest = manifest;
    this.batch = batch;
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
      if (open && !latest.containsKey(file.path()) && !pending.contains(file.path())) {
        write(
            file.with(FileStatus.SKIPPED, "later changes upstream have superseded it")
                .with(FileRecord.Rejected.NONE, file.applied()),
            Map.of());
      }
    }
  }

  void addVanished(String name) {
    FileRecord file = requireNonNull(known(name));
    write(
        file.with(FileStatus.REMOVED, "its rows have left the upstream")
            .with(FileRecord.Rejected.NONE, file.applied()),
        Map.of());
  }

  private void addLoaded(ParcelJob job, long turn) {
    String name = job.parcel.name();
    FileRecord before = known(name);
    if (job.parcel.origin() == null && before == null && job.rejected() == 0) {
      return;
    }
    job.haul().keepRejects(batch, false);
    FileRecord.Rejected rejected =
        before == null
                || before.status() != FileStatus.LOADED
                || (job.parcel.replaces() && !latest.containsKey(name))
            ? FileRecord.Rejected.NONE
            : before.rejected();
    if (job.rejected() > 0) {
      rejected =
          new FileRecord.Rejected(
              rejected.rows() + job.rejected(),
              Math.min(rejected.sinceSequence(), batch.id().sequence()));
    }
    job.haul().notices().forEach(text -> notices.add(name + ": " + text));
    requireNonNull(job.done).notices().forEach(text -> notices.add(name + ": " + text));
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
    write(recordOf(job, FileStatus.LOADED, rejected, applied), job.haul().moved());
  }

  private void addDropped(ParcelJob job) {
    FileRecord before = known(job.parcel.name());
    FileRecord.Rejected rejected = before == null ? FileRecord.Rejected.NONE : before.rejected();
    FileRecord.Applied applied = before == null ? null : before.applied();
    FileStatus status = requireNonNull(job.status);
    if (recordOf(job, status, rejected, applied).equals(before)) {
      latest.put(job.parcel.name(), requireNonNull(before));
      return;
    }
    if (status == FileStatus.FAILED && job.rejected() > 0) {
      job.haul().keepRejects(batch, true);
      rejected = new FileRecord.Rejected(job.rejected(), batch.id().sequence());
    }
    write(recordOf(job, status, rejected, applied), Map.of());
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
        job.reason,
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

  private @Nullable FileRecord known(String name) {
    return latest.containsKey(name) ? latest.get(name) : manifest.file(name);
  }

  private void write(FileRecord file, Map<String, String> watermarks) {
    batch.record(file, watermarks);
    latest.put(file.path(), file);
    recorded.add(file);
  }
}
