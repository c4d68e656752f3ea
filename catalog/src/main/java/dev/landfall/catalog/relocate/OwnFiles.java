package dev.landfall.catalog.relocate;

import dev.landfall.catalog.storage.Folders;
import dev.landfall.catalog.storage.Locations;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * The files of one table in their new place, each asked for by its old location. The original is
 * only ever read, and only for what the copy lacks.
 */
final class OwnFiles {
  static final long ANY_LENGTH = -1;

  private final PathMapping mapping;
  private final FileIO io;
  private final Runnable checkpoint;
  private int copied;
  private int rewritten;

  OwnFiles(PathMapping mapping, FileIO io, Runnable checkpoint) {
    this.mapping = mapping;
    this.io = io;
    this.checkpoint = checkpoint;
  }

  String locate(String old) {
    return mapping.apply(old);
  }

  /** Sees to it that the file is there; false if neither the copy nor the original has it whole. */
  boolean obtain(String old, long length) {
    checkpoint.run();
    if (!mapping.covers(old) || isWhole(locate(old), length)) {
      return true;
    }
    if (!isWhole(old, length)) {
      return false;
    }
    Path target = Locations.path(locate(old));
    Path draft = target.resolveSibling(UUID.randomUUID() + "-" + target.getFileName());
    try {
      try (InputStream in = io.newInputFile(old).newStream();
          OutputStream out = io.newOutputFile(draft.toString()).create()) {
        in.transferTo(out);
      }
      Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
      Folders.sync(Folders.of(target));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot copy " + old, e);
    }
    copied++;
    return true;
  }

  InputFile read(String old) {
    return io.newInputFile(locate(old));
  }

  /** A new file in the folder of this one, which stays as it is until the table has switched. */
  OutputFile beside(String old, String prefix, String ending) {
    rewritten++;
    String own = locate(old);
    return io.newOutputFile(
        own.substring(0, own.lastIndexOf('/') + 1) + prefix + UUID.randomUUID() + ending);
  }

  int copied() {
    return copied;
  }

  int rewritten() {
    return rewritten;
  }

  private static boolean isWhole(String location, long length) {
    Path file = Locations.path(location);
    return Files.isRegularFile(file) && (length == ANY_LENGTH || file.toFile().length() == length);
  }
}
