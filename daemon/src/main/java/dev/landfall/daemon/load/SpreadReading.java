package dev.landfall.daemon.load;

import dev.landfall.catalog.cluster.Cluster;
import dev.landfall.catalog.error.OutageException;
import dev.landfall.catalog.merge.SpreadMerge;
import dev.landfall.catalog.storage.Locations;
import dev.landfall.catalog.table.Batch;
import dev.landfall.daemon.read.Shape;
import dev.landfall.daemon.source.FileChangedException;
import dev.landfall.daemon.source.Source;
import dev.landfall.daemon.source.UnreadableFileException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Has a cluster read files, with the result that reading them here in order would have. */
final class SpreadReading {
  /** What opening a file costs, as so many bytes read. */
  private static final long FILE_OVERHEAD = 32 << 10;

  private final Loader loader;
  private final Cluster cluster;
  private final Batch batch;
  private final Shape shape;
  private final @Nullable SpreadMerge merge;

  SpreadReading(
      Loader loader, Cluster cluster, Batch batch, Shape shape, @Nullable SpreadMerge merge) {
    this.loader = loader;
    this.cluster = cluster;
    this.batch = batch;
    this.shape = shape;
    this.merge = merge;
  }

  void read(List<Job> jobs, @Nullable Watermarks watermarks) {
    List<List<Job>> shares = share(jobs);
    if (watermarks == null) {
      List<ReadFiles.Share> results =
          run(shares, Collections.nCopies(shares.size(), Map.of()), 0, false);
      IntStream.range(0, shares.size()).forEach(i -> adopt(shares.get(i), results.get(i)));
      return;
    }
    List<Map<String, String>> expected = foresee(shares, watermarks);
    List<ReadFiles.Share> results = run(shares, expected, watermarks.now(), false);
    int sound = 0;
    for (; sound < shares.size() && expected.get(sound).equals(watermarks.marks()); sound++) {
      adopt(shares.get(sound), results.get(sound));
      watermarks.advance(results.get(sound).marks());
    }
    // A file failed that the trial had let through, so those after it met the wrong watermarks.
    List<Job> rest = shares.subList(sound, shares.size()).stream().flatMap(List::stream).toList();
    if (!rest.isEmpty()) {
      ReadFiles.Share result =
          run(List.of(rest), List.of(watermarks.marks()), watermarks.now(), false).get(0);
      adopt(rest, result);
      watermarks.advance(result.marks());
    }
  }

  /**
   * Which rows are late depends on the files before, but how far a file moves the watermarks does
   * not. So a trial of all shares at once tells what each will meet.
   */
  private List<Map<String, String>> foresee(List<List<Job>> shares, Watermarks watermarks) {
    List<List<Job>> leading = shares.subList(0, shares.size() - 1);
    List<Map<String, String>> marks = new ArrayList<>(List.of(watermarks.marks()));
    for (ReadFiles.Share tried :
        run(leading, Collections.nCopies(leading.size(), marks.get(0)), watermarks.now(), true)) {
      marks.add(watermarks.greater(marks.get(marks.size() - 1), tried.marks()));
    }
    return marks;
  }

  private List<List<Job>> share(List<Job> jobs) {
    long total = jobs.stream().mapToLong(SpreadReading::cost).sum();
    int tasks = jobs.size() == 1 ? 1 : cluster.tasksFor(total);
    Map<Long, List<Job>> shares = new TreeMap<>();
    long before = 0;
    for (Job job : jobs) {
      shares
          .computeIfAbsent(
              (before + cost(job) / 2) / (total / tasks + 1), unused -> new ArrayList<>())
          .add(job);
      before += cost(job);
    }
    return List.copyOf(shares.values());
  }

  private static long cost(Job job) {
    return job.content.size() + FILE_OVERHEAD;
  }

  private List<ReadFiles.Share> run(
      List<List<Job>> shares, List<Map<String, String>> marks, long now, boolean trial) {
    Cluster.Round<ReadFiles.Share> round =
        cluster.run(
            new ReadFiles(
                loader.config(),
                shape,
                merge == null ? null : merge.target(),
                batch.id(),
                batch.loadedAt(),
                now,
                trial),
            IntStream.range(0, shares.size())
                .mapToObj(i -> pack(shares.get(i), marks.get(i)))
                .toList(),
            List.of(),
            List.of(merge == null ? 0 : merge.slots(), batch.rejects().slots()));
    if (merge != null) {
      merge.receive(round.outputs().get(ReadFiles.ROWS));
    }
    batch.rejects().receive(round.outputs().get(ReadFiles.REJECTS));
    for (int i = 0; i < shares.size(); i++) {
      for (int k = 0; k < shares.get(i).size(); k++) {
        shares.get(i).get(k).readings.passOver(round.results().get(i).jobs().get(k).readings);
      }
    }
    return round.results();
  }

  private ReadFiles.Share pack(List<Job> jobs, Map<String, String> marks) {
    Map<String, Source.Moved> moved = new HashMap<>();
    for (Job job : jobs) {
      job.noteDigest();
      Source.Moved place = loader.source().moved(job.candidate.file());
      if (place != null) {
        moved.put(job.path(), place);
      }
    }
    return new ReadFiles.Share(jobs, moved, marks);
  }

  private void adopt(List<Job> jobs, ReadFiles.Share result) {
    IntStream.range(0, jobs.size()).forEach(i -> jobs.get(i).adopt(result.jobs().get(i)));
    if (Locations.isLocal(loader.config().source().path())) {
      jobs.stream()
          .filter(job -> job.is(Disposition.Kind.UNAVAILABLE))
          .forEach(this::requireChanged);
    }
  }

  /**
   * To an executor with an empty mount point, or a copy of the folder, every file seems to have
   * changed. It would wait for ever.
   */
  private void requireChanged(Job job) {
    try {
      loader.source().open(job.candidate.file()).close();
    } catch (FileChangedException | UnreadableFileException | IOException e) {
      return;
    }
    throw new OutageException(
        "an executor does not see "
            + job.path()
            + " as the driver does. Land the files in object storage, or mount the very same file system at "
            + loader.config().source().path()
            + " on every machine.");
  }
}
