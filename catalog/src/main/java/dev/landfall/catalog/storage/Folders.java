package dev.landfall.catalog.storage;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;

/** Makes changes to local folders survive a power cut. */
public final class Folders {
  private Folders() {}

  /** Creates the folder and its missing parents, each synced into the one above. */
  public static void create(Path folder) throws IOException {
    Disk.REAL.createFolder(folder);
  }

  /** Syncs the folder's list of names. */
  public static void sync(Path folder) throws IOException {
    Disk.REAL.syncFolder(folder);
  }

  /** The folder that holds a file. */
  public static Path of(Path file) {
    return requireNonNull(file.toAbsolutePath().getParent(), "the root is in no folder");
  }
}
