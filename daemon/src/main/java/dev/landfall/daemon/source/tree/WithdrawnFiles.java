package dev.landfall.daemon.source.tree;

import dev.landfall.daemon.source.FileChangedException;
import dev.landfall.daemon.source.SourceFile;
import dev.landfall.daemon.source.UnreadableFileException;
import dev.landfall.daemon.source.version.LocalCopy;
import dev.landfall.daemon.source.version.OpenVersion;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a mailbox server gave once and then withdrew. A batch may read a file several times, so each
 * transfer is copied to a nameless file, which is kept until the next listing if the original goes.
 */
final class WithdrawnFiles {
  private static final Logger LOG = LoggerFactory.getLogger(WithdrawnFiles.class);

  private final Path scratch;
  private final Set<SourceFile> fetched = ConcurrentHashMap.newKeySet();
  private final Map<SourceFile, LocalCopy> copies = new ConcurrentHashMap<>();

  WithdrawnFiles(Path scratch) {
    this.scratch = scratch;
  }

  /** From now on, the file's absence may be our doing. */
  void noteFetch(SourceFile file) {
    fetched.add(file);
  }

  LocalCopy newCopy() {
    return new LocalCopy(scratch);
  }

  void keep(SourceFile file, LocalCopy copy, String source) {
    if (copies.putIfAbsent(file, copy) != null) {
      copy.close();
      return;
    }
    LOG.warn(
        "{} withdrew {} once it was fetched. It came whole; if this run does not load it, ask the sender for it again",
        source,
        file.path());
  }

  /** What to make of a file that is gone before a transfer had all of it. */
  RuntimeException gone(SourceFile file) {
    return fetched.contains(file)
        ? new UnreadableFileException(
            "the server withdrew it once it was fetched, and it had not come whole; ask the sender for it again",
            null)
        : new FileChangedException(file.path());
  }

  /** Null unless the file was withdrawn and came whole. */
  @Nullable OpenVersion open(SourceFile file) {
    LocalCopy copy = copies.get(file);
    return copy == null ? null : copy.reader();
  }

  void clear() {
    fetched.clear();
    copies.values().forEach(LocalCopy::close);
    copies.clear();
  }
}
