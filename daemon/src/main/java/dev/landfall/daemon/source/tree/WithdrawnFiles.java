package dev.landfall.daemon.source.tree;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.landfall.catalog.work.LocalFile;
import dev.landfall.daemon.source.FileChangedException;
import dev.landfall.daemon.source.Listed;
import dev.landfall.daemon.source.UnreadableFileException;
import dev.landfall.daemon.source.version.OpenVersion;
import java.io.IOException;
import java.nio.file.Files;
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
  private final Set<Listed> fetched = ConcurrentHashMap.newKeySet();
  private final Map<Listed, LocalFile> copies = new ConcurrentHashMap<>();

  WithdrawnFiles(Path scratch) {
    this.scratch = scratch;
  }

  /** From now on, the file's absence may be our doing. */
  void noteFetch(Listed file) {
    fetched.add(file);
  }

  LocalFile newCopy() {
    try {
      Path path = Files.createTempFile(Files.createDirectories(scratch), "fetched-", ".tmp");
      return LocalFile.open(path, READ, WRITE, DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw LocalFile.failure(scratch, e);
    }
  }

  void keep(Listed file, LocalFile copy, String source) {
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
  RuntimeException gone(Listed file) {
    return fetched.contains(file)
        ? new UnreadableFileException(
            "the server withdrew it once it was fetched, and it had not come whole; ask the sender for it again",
            null)
        : new FileChangedException(file.path());
  }

  /** Null unless the file was withdrawn and came whole. */
  @Nullable OpenVersion open(Listed file) {
    LocalFile copy = copies.get(file);
    return copy == null ? null : new KeptCopy(copy);
  }

  void clear() {
    fetched.clear();
    copies.values().forEach(LocalFile::close);
    copies.clear();
  }

  private record KeptCopy(LocalFile copy) implements OpenVersion {
    @Override
    public int read(long position, byte[] into, int offset, int length) {
      byte[] bytes = new byte[Math.min(length, 64 << 10)];
      int count = copy.read(position, bytes, bytes.length);
      System.arraycopy(bytes, 0, into, offset, count);
      return count;
    }

    @Override
    public void verify() {}

    @Override
    public void close() {}
  }
}
