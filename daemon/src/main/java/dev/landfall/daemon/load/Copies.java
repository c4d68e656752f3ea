package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.manifest.Manifest;
import dev.landfall.daemon.choose.Candidate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * In {@code append} mode, finds the files whose rows the table holds already, or will after this
 * batch.
 */
final class Copies {
  /** Two files are copies if both of these are equal. */
  private record Identity(String sha256, Map<String, String> pathColumns) {}

  private Copies() {}

  /** Drops the copies. {@code leaving} names the files whose earlier rows go in this batch. */
  static void skip(Loader loader, List<Job> jobs, Set<String> leaving) {
    Set<String> hashes =
        jobs.stream().filter(Job::isAlive).map(job -> job.sha256).collect(Collectors.toSet());
    Manifest manifest = loader.table().manifest();
    Map<Identity, String> holders = new HashMap<>();
    Stream.concat(
            manifest.predecessors().stream(),
            manifest.files().stream().filter(file -> !leaving.contains(file.path())))
        .forEach(
            file -> {
              if (file.applied() != null && hashes.contains(file.applied().sha256())) {
                holders.put(
                    new Identity(file.applied().sha256(), loader.paths().columns(file.path())),
                    file.path());
              }
            });
    for (Job job : jobs) {
      if (!job.isAlive()) {
        continue;
      }
      String original =
          job.candidate.cause() == Candidate.Cause.COPY
              ? requireNonNull(job.candidate.known()).copyOf()
              : null;
      if (original != null && !leaving.contains(original)) {
        job.postpone("the rows of its original stay");
        continue;
      }
      String holder =
          holders.putIfAbsent(
              new Identity(requireNonNull(job.sha256), job.pathColumns), job.path());
      if (holder != null && job.afterLine == 0) {
        job.copyOf = holder;
        job.drop(
            FileStatus.SKIPPED,
            "it is a duplicate of " + holder + "; set duplicates: load to load such files");
      }
    }
  }
}
