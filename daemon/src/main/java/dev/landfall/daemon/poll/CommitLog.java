package dev.landfall.daemon.poll;

import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.daemon.files.KnownFiles;
import dev.landfall.daemon.load.Outcome;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Logs what a commit has recorded. One cause is told once, with the count of its files. */
final class CommitLog {
  private static final Logger LOG = LoggerFactory.getLogger(CommitLog.class);

  /** What differs between the messages of one cause: quoted values, and numbers such as lines. */
  private static final Pattern PARTICULARS =
      Pattern.compile(
          "\"[^\"]*\"|(?:\\b0x\\p{XDigit}+|\\bbytes?)(?: \\p{XDigit}{2}\\b)*|\\b\\w*\\d\\w*");

  private CommitLog() {}

  static void report(TableIdentifier table, Outcome.Committed commit) {
    Set<String> paths =
        commit.recorded().stream().map(FileRecord::path).collect(Collectors.toSet());
    for (List<String> alike : group(commit.notices(), notice -> causeOf(notice, paths))) {
      LOG.info("{}: {}{}", table, alike.get(0), others(alike.size()));
    }
    for (List<FileRecord> alike : byCause(commit)) {
      FileRecord file = alike.get(0);
      boolean lost =
          file.status() == FileStatus.REMOVED
              && !String.valueOf(file.reason()).startsWith(KnownFiles.MOVED);
      LOG.atLevel(file.status().needsAttention() || lost ? Level.WARN : Level.INFO)
          .log(
              "{}: {} is {}: {}{}",
              table,
              file.path(),
              file.status().label(),
              file.reason(),
              others(alike.size()));
    }
  }

  /** The files that the commit did not load, those with one cause together. */
  static Collection<List<FileRecord>> byCause(Outcome.Committed commit) {
    return group(
        commit.recorded().stream()
            .filter(file -> file.status() != FileStatus.LOADED && !file.isOverwritten())
            .toList(),
        file -> file.status() + general(String.valueOf(file.reason()).replace(file.path(), "")));
  }

  static String others(int files) {
    return files == 1 ? "" : " (the first of " + files + " such files)";
  }

  /** A notice about a file starts with its path. */
  private static String causeOf(String notice, Set<String> paths) {
    int end = notice.indexOf(": ");
    return end > 0 && paths.contains(notice.substring(0, end))
        ? general(notice.substring(end))
        : notice;
  }

  private static String general(String message) {
    return PARTICULARS.matcher(message).replaceAll("#");
  }

  private static <T> Collection<List<T>> group(List<T> all, Function<T, String> cause) {
    return all.stream()
        .collect(Collectors.groupingBy(cause, LinkedHashMap::new, Collectors.toList()))
        .values();
  }
}
