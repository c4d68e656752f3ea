package dev.landfall.catalog.storage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.io.BulkDeletionFailureException;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Files on a local disk. A file and its name are synced when its stream closes, so a commit never
 * points at something that a power cut can take away. Hadoop's implementation syncs nothing.
 */
public final class LocalFileIO implements DelegateFileIO {
  private static final Logger LOG = LoggerFactory.getLogger(LocalFileIO.class);

  /** Null for the real one, which a copy sent to another process then uses too. */
  private final transient @Nullable Disk disk;

  public LocalFileIO() {
    disk = null;
  }

  public LocalFileIO(Disk disk) {
    this.disk = disk;
  }

  @Override
  public InputFile newInputFile(String location) {
    return new LocalInput(location, LocalInput.UNKNOWN_LENGTH);
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return new LocalInput(location, length);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new LocalOutput(location, disk == null ? Disk.REAL : disk);
  }

  @Override
  public void deleteFile(String location) {
    try {
      Files.deleteIfExists(Locations.path(location));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot delete " + location, e);
    }
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    int failures = 0;
    for (String location : locations) {
      try {
        deleteFile(location);
      } catch (UncheckedIOException e) {
        LOG.warn("Cannot delete {}: {}", location, Failures.reason(e));
        failures++;
      }
    }
    if (failures > 0) {
      throw new BulkDeletionFailureException(failures);
    }
  }

  /** The files below a folder, spelled with the prefix as given. Links are not followed. */
  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    List<FileInfo> found = new ArrayList<>();
    String base = prefix.endsWith("/") ? prefix : prefix + "/";
    // The dot enters a folder that is itself a link.
    Path root = Locations.path(prefix).resolve(".");
    try {
      Files.walkFileTree(
          root,
          new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes stat) {
              if (stat.isRegularFile()) {
                String below = file.subpath(root.getNameCount(), file.getNameCount()).toString();
                found.add(
                    new FileInfo(base + below, stat.size(), stat.lastModifiedTime().toMillis()));
              }
              return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
              if (e instanceof NoSuchFileException) {
                return FileVisitResult.CONTINUE;
              }
              throw e;
            }
          });
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot list " + prefix, e);
    }
    return found;
  }

  @Override
  public void deletePrefix(String prefix) {
    List<String> locations = new ArrayList<>();
    listPrefix(prefix).forEach(file -> locations.add(file.location()));
    deleteFiles(locations);
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }
}
