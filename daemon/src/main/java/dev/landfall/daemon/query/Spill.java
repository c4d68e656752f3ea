package dev.landfall.daemon.query;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A folder of one query's own in the state folder, for what does not fit in memory. */
final class Spill implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Spill.class);
  private static final String PREFIX = "query-";

  /** A query that was killed leaves its folder behind. */
  private static final Duration ABANDONED = Duration.ofDays(1);

  private final @Nullable Path folder;

  Spill(Path stateDir) {
    Path scratch = stateDir.resolve("tmp");
    Path made = null;
    try {
      made = Files.createTempDirectory(Files.createDirectories(scratch), PREFIX);
    } catch (IOException e) {
      LOG.debug("a query cannot spill to {}", scratch, e);
    }
    folder = made;
    long stale = System.currentTimeMillis() - ABANDONED.toMillis();
    contents(scratch.toFile()).stream()
        .filter(file -> file.getName().startsWith(PREFIX) && file.lastModified() < stale)
        .forEach(Spill::delete);
  }

  /** Null where the user may not write to the state folder, which small queries do not need. */
  @Nullable Path folder() {
    return folder;
  }

  private static List<File> contents(File folder) {
    File[] files = Files.isSymbolicLink(folder.toPath()) ? null : folder.listFiles();
    return files == null ? List.of() : List.of(files);
  }

  private static void delete(File folder) {
    contents(folder).forEach(File::delete);
    folder.delete();
  }

  @Override
  public void close() {
    if (folder != null) {
      delete(folder.toFile());
    }
  }
}
