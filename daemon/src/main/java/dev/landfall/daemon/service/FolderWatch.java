package dev.landfall.daemon.service;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Wakes a table when something happens in its local folder. It is only a hint: whatever it misses,
 * the next poll finds.
 */
final class FolderWatch implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(FolderWatch.class);

  /** The kernel's watches are shared with the user's other programs. */
  private static final int MOST_FOLDERS = 1000;

  /** A file that is being written raises an event for every write. */
  private static final Duration BETWEEN_WAKES = Duration.ofMillis(100);

  private final Map<Path, List<Runnable>> roots;
  private final Set<WatchKey> keys = new HashSet<>();
  private @Nullable WatchService service;

  /** {@code roots} gives what to run for a change at or below each folder. */
  FolderWatch(Map<Path, List<Runnable>> roots) {
    this.roots = roots;
    if (roots.isEmpty()) {
      return;
    }
    try {
      WatchService opened = FileSystems.getDefault().newWatchService();
      service = opened;
      Threads.start("landfall-folders", () -> watch(opened));
    } catch (IOException e) {
      LOG.info("Folders cannot be watched ({}), so files wait for the next poll.", e.getMessage());
    }
  }

  private void watch(WatchService events) {
    try {
      roots.keySet().forEach(root -> register(events, root));
      while (true) {
        Set<Path> changed = new HashSet<>();
        for (WatchKey key = events.take(); key != null; key = events.poll()) {
          changed.add(handle(events, key));
        }
        roots.forEach(
            (root, wakers) -> {
              if (changed.stream().anyMatch(folder -> folder.startsWith(root))) {
                wakers.forEach(Runnable::run);
              }
            });
        Thread.sleep(BETWEEN_WAKES.toMillis());
      }
    } catch (ClosedWatchServiceException | InterruptedException e) {
      LOG.debug("folders are no longer watched");
    }
  }

  private Path handle(WatchService events, WatchKey key) {
    Path folder = (Path) key.watchable();
    for (WatchEvent<?> event : key.pollEvents()) {
      if (event.kind().equals(StandardWatchEventKinds.ENTRY_CREATE)
          && event.context() instanceof Path name
          && isVisibleFolder(folder.resolve(name))) {
        register(events, folder.resolve(name));
      }
    }
    if (!key.reset()) {
      keys.remove(key);
    }
    return folder;
  }

  private void register(WatchService events, Path folder) {
    if (keys.size() >= MOST_FOLDERS) {
      return;
    }
    try (Stream<Path> children = Files.list(folder)) {
      keys.add(
          folder.register(
              events,
              StandardWatchEventKinds.ENTRY_CREATE,
              StandardWatchEventKinds.ENTRY_MODIFY,
              StandardWatchEventKinds.ENTRY_DELETE));
      children.filter(FolderWatch::isVisibleFolder).forEach(child -> register(events, child));
    } catch (IOException | UncheckedIOException e) {
      LOG.debug("{} cannot be watched", folder, e);
    }
  }

  private static boolean isVisibleFolder(Path path) {
    return !String.valueOf(path.getFileName()).matches("(?s)[._].*")
        && Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS);
  }

  @Override
  public void close() {
    try {
      if (service != null) {
        service.close();
      }
    } catch (IOException e) {
      LOG.debug("closing the folder watch failed", e);
    }
  }
}
