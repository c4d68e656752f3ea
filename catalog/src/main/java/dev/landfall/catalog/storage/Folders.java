package dev.landfall.catalog.storage;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Makes changes to local folders survive a power cut. */
public final class Folders {
  private Folders() {}

  /**
   * Creates the folder and its missing parents, each synced into the one above. Under a lock, so
   * that no thread relies on a folder that another has made but not yet synced.
   */
  public static synchronized void create(Path folder) throws IOException {
    Path parent = folder.toAbsolutePath().getParent();
    if (parent == null || Files.isDirectory(folder)) {
      return;
    }
    create(parent);
    try {
      Files.createDirectory(folder);
    } catch (FileAlreadyExistsException e) {
      if (!Files.isDirectory(folder)) {
        throw new NotDirectoryException(folder.toString());
      }
    }
    sync(parent);
  }

  /** Syncs the folder's list of names. */
  public static void sync(Path folder) throws IOException {
    try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
      channel.force(true);
    } catch (IOException e) {
      // Some network and FUSE file systems have no such call, and answer EINVAL or ENOTSUP.
      String reason = String.valueOf(e.getMessage());
      if (!reason.equals("Invalid argument") && !reason.equals("Operation not supported")) {
        throw e;
      }
    }
  }

  /** The folder that holds a file. */
  public static Path of(Path file) {
    return requireNonNull(file.toAbsolutePath().getParent(), "the root is in no folder");
  }
}
