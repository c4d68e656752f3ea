package dev.landfall.daemon.load;

import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.daemon.choose.Candidate;
import dev.landfall.daemon.choose.Delivery;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.config.SourceConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.fetch.Fetcher;
import dev.landfall.daemon.read.Names;
import java.util.ArrayList;
import java.util.List;

/** Turns chosen deliveries into jobs, and settles what can be settled before a row is read. */
final class Jobs {
  private Jobs() {}

  static List<List<Job>> of(
      Loader loader, List<Delivery> deliveries, Fetcher fetcher, Notes notes) {
    TableConfig config = loader.config();
    boolean alwaysForward =
        config.source().order() == SourceConfig.Order.NAME
            || config.merge().mode() == MergeConfig.Mode.MIRROR;
    List<List<Job>> all = new ArrayList<>();
    long lastPlace = notes.lastPlaceTime;
    long lastTime = notes.lastVersionTime;
    int place = 0;
    for (Delivery delivery : deliveries) {
      long modified = delivery.place().time();
      // Versions from a later file must start later, even where the files' times are equal or play
      // no part.
      lastTime =
          alwaysForward || modified == lastPlace ? Math.max(modified, lastTime + 1) : modified;
      lastPlace = modified;
      List<Job> jobs = new ArrayList<>();
      for (Candidate file : delivery.files()) {
        jobs.add(
            new Job(
                place++,
                file,
                fetcher.file(file.file()),
                loader.paths().columns(file.path()),
                lastTime));
      }
      all.add(jobs);
    }
    List<Job> known = all.stream().flatMap(List::stream).toList();
    loader
        .table()
        .workshop()
        .workers()
        .forEach(known, job -> job.withSource(() -> screen(config, job)));
    return all;
  }

  private static void screen(TableConfig config, Job job) {
    String refusal = job.candidate.file().refusal();
    FileRecord.Applied loaded = job.candidate.loaded();
    MergeConfig merge = config.merge();
    if (refusal != null) {
      job.drop(FileStatus.SKIPPED, refusal);
    } else if (loaded != null && !job.isBystander()) {
      screenChange(config, job, loaded);
      job.content.release();
    }
    if (job.isAlive()
        && merge.mode() == MergeConfig.Mode.MIRROR
        && !merge.sequenceBy().isEmpty()
        && Names.find(List.copyOf(job.pathColumns.keySet()), merge.sequenceBy().get(0)) < 0) {
      job.undated = true;
    }
  }

  private static void screenChange(TableConfig config, Job job, FileRecord.Applied loaded) {
    long size = job.content.size();
    if (size == loaded.size() && job.content.sha256().equals(loaded.sha256())) {
      job.sha256 = loaded.sha256();
      job.restored = true;
      job.drop(FileStatus.SKIPPED, "it is as it was loaded");
    } else if (config.merge().mode() == MergeConfig.Mode.APPEND
        && loaded.lines() > 0
        && size > loaded.size()
        && job.content.startsWith(loaded.size(), loaded.sha256())) {
      job.afterLine = loaded.lines();
    } else if (config.source().onChange() == SourceConfig.OnChange.IGNORE) {
      job.sha256 = job.content.sha256();
      job.ignored = true;
      job.drop(FileStatus.SKIPPED, "it changed after it was loaded, and on-change is ignore");
    } else if (config.source().onChange() == SourceConfig.OnChange.FAIL) {
      job.sha256 = job.content.sha256();
      job.drop(
          FileStatus.FAILED,
          "it changed after it was loaded, and on-change is fail; put the loaded version back, or set on-change: replace");
    }
  }
}
