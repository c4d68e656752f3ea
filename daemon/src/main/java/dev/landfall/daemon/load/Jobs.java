package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.daemon.choose.Candidate;
import dev.landfall.daemon.choose.Delivery;
import dev.landfall.daemon.choose.FilePlaces;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.config.SourceConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.fetch.ContentProbe;
import dev.landfall.daemon.fetch.Fetcher;
import dev.landfall.daemon.mode.LoadMode;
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
            || config.merge().loadMode().replacesTable();
    List<List<Job>> all = new ArrayList<>();
    long lastPlace = notes.lastPlaceTime;
    long lastTime = notes.lastVersionTime;
    int place = 0;
    long now = loader.table().workshop().nowMicros();
    for (Delivery delivery : deliveries) {
      long placed = delivery.place().time();
      boolean ahead =
          FilePlaces.isAhead(
              delivery.files().get(delivery.files().size() - 1).file().modifiedMicros(), now);
      long modified = ahead ? now : placed;
      // Versions from a later file must start later, even where the files' times are equal or play
      // no part.
      lastTime = alwaysForward || placed >= lastPlace ? Math.max(modified, lastTime + 1) : modified;
      lastPlace = placed;
      List<Job> jobs = new ArrayList<>();
      for (Candidate file : delivery.files()) {
        jobs.add(
            new Job(
                place++,
                all.size(),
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
        .forEach(known, job -> job.withSource(() -> screen(loader, job, notes)));
    return all;
  }

  private static void screen(Loader loader, Job job, Notes notes) {
    TableConfig config = loader.config();
    String refusal = job.candidate.file().refusal();
    FileRecord.Applied loaded = job.candidate.loaded();
    MergeConfig merge = config.merge();
    if (refusal != null) {
      job.drop(FileStatus.SKIPPED, refusal);
    } else if (job.candidate.doubt() != null && !job.isApproved()) {
      job.hold(job.candidate.doubt(), config);
    } else if (loaded != null && !job.isCompanion()) {
      screenChange(loader, job, loaded, notes);
      job.content.release();
    }
    if (job.isAlive()
        && merge.loadMode().replacesTable()
        && !merge.sequenceBy().isEmpty()
        && Names.find(List.copyOf(job.pathColumns.keySet()), merge.sequenceBy().get(0)) < 0) {
      job.undated = true;
    }
  }

  private static void screenChange(Loader loader, Job job, FileRecord.Applied loaded, Notes notes) {
    TableConfig config = loader.config();
    boolean readsWhole = job.isReloaded() || job.candidate.cause() == Candidate.Cause.MOVED;
    if (readsWhole
        && Candidate.isVersion(job.candidate.file(), requireNonNull(job.candidate.known()).seen())
        && loaded.sha256().equals(job.candidate.known().seen().sha256())) {
      return;
    }
    ContentProbe.Result content = loader.probe().probe(job.content, loaded.content());
    boolean same =
        content.is(loaded.content())
            || (job.content.size() == loaded.size()
                && job.content.sha256().equals(loaded.sha256()));
    job.grown = !same && content.beginsWith(loaded.content()) && loaded.details().rows() != 0;
    if (readsWhole) {
      return;
    } else if (same) {
      job.sha256 = job.content.sha256();
      job.drop(Disposition.Kind.UNCHANGED.because("it is as it was loaded"));
    } else if (content.beginsWith(loaded.content())
        && loaded.lines() > 0
        && addsOnlyItsTail(config, loaded, notes)) {
      job.grown = true;
      job.afterLine = loaded.lines();
    } else if (config.source().onChange() == SourceConfig.OnChange.IGNORE) {
      job.sha256 = job.content.sha256();
      job.drop(
          Disposition.Kind.IGNORED.because(
              "it changed after it was loaded, and on-change is ignore"));
    } else if (config.source().onChange() == SourceConfig.OnChange.FAIL) {
      job.sha256 = job.content.sha256();
      job.drop(
          FileStatus.FAILED,
          "it changed after it was loaded, and on-change is fail; put the loaded version back, or set on-change: replace");
    }
  }

  /** A file that later ones have overtaken may be an old one that was edited. */
  private static boolean addsOnlyItsTail(
      TableConfig config, FileRecord.Applied loaded, Notes notes) {
    SourceConfig.OnChange onChange = config.source().onChange();
    LoadMode mode = config.merge().loadMode();
    return mode.keepsRowsByFile()
        || (mode.changesNamedKeys()
            && !config.appliesFoldersAgain()
            && onChange != SourceConfig.OnChange.IGNORE
            && onChange != SourceConfig.OnChange.FAIL
            && (onChange != null
                || !config.dependsOnFileOrder()
                || loaded.turn() >= notes.lastTurn));
  }
}
