package dev.landfall.catalog.storage;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Set;

/**
 * The local disk as one process writes to it. Every write and sync goes through its channels, so a
 * test can stand in for them.
 */
public final class Disk {
  static final Disk REAL = new Disk(FileChannel::open);

  private static final int MOST_REMEMBERED = 10_000;

  /** Opens a file or a folder. */
  public interface Opener {
    FileChannel open(Path path, OpenOption... options) throws IOException;
  }

  private final Opener opener;

  /** The folders whose names are known to be on the disk. */
  private final Set<Path> durable = new HashSet<>();

  public Disk(Opener opener) {
    this.opener = opener;
  }

  FileChannel open(Path file, OpenOption... options) throws IOException {
    return opener.open(file, options);
  }

  /**
   * Makes the folder and its parents exist and outlast a power cut. One that is there already is
   * synced too, once: whoever made it may have died before doing so.
   */
  synchronized void createFolder(Path folder) throws IOException {
    Path parent = folder.toAbsolutePath().getParent();
    boolean exists = Files.isDirectory(folder);
    if (parent == null || (exists && durable.contains(folder))) {
      return;
    }
    durable.remove(folder);
    createFolder(parent);
    if (!exists) {
      makeFolder(folder);
    }
    try {
      // Where we may not write, no process like this one can have made it.
      if (!exists || Files.isWritable(parent)) {
        syncFolder(parent);
      }
    } catch (AccessDeniedException e) {
      if (!exists) {
        throw e;
      }
    }
    if (durable.size() == MOST_REMEMBERED) {
      durable.clear();
    }
    durable.add(folder);
  }

  void syncFolder(Path folder) throws IOException {
    try (FileChannel channel = opener.open(folder, StandardOpenOption.READ)) {
      channel.force(true);
    } catch (IOException e) {
      // Some network and FUSE file systems have no such call, and answer EINVAL or ENOTSUP.
      String reason = String.valueOf(e.getMessage());
      if (!reason.equals("Invalid argument") && !reason.equals("Operation not supported")) {
        throw e;
      }
    }
  }

  private static void makeFolder(Path folder) throws IOException {
    try {
      Files.createDirectory(folder);
    } catch (FileAlreadyExistsException e) {
      if (!Files.isDirectory(folder)) {
        throw new NotDirectoryException(folder.toString());
      }
    }
  }
}
