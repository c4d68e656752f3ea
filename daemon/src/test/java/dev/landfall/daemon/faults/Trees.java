package dev.landfall.daemon.faults;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Whole folders of small files. */
final class Trees {
  /** I/O as a lambda. */
  interface Io<T> {
    T run() throws IOException;
  }

  private Trees() {}

  static <T> T unchecked(Io<T> io) {
    try {
      return io.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The path and all below it, parents first; nothing if it does not exist. */
  static List<Path> walk(Path root) {
    return !Files.exists(root)
        ? List.of()
        : unchecked(
            () -> {
              try (Stream<Path> paths = Files.walk(root)) {
                return paths.sorted().toList();
              }
            });
  }

  static void delete(Path root) {
    File[] children = root.toFile().listFiles();
    if (children != null) {
      Stream.of(children).map(File::toPath).forEach(Trees::delete);
    }
    unchecked(() -> Files.deleteIfExists(root));
  }

  /** As a new file, since a closed process's mappings of the old one linger in this JVM. */
  static void rewrite(Path file, UnaryOperator<byte[]> change) {
    byte[] bytes = change.apply(unchecked(() -> Files.readAllBytes(file)));
    delete(file);
    unchecked(() -> Files.write(file, bytes));
  }

  /**
   * Returns what puts the tree back as it is now, leaving alone the files that have not changed.
   */
  static Runnable save(Path root) {
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Saved(byte[] bytes, FileTime modified) {}
    Map<Path, Saved> saved = new LinkedHashMap<>();
    walk(root)
        .forEach(
            path ->
                saved.put(
                    path,
                    Files.isDirectory(path)
                        ? null
                        : unchecked(
                            () ->
                                new Saved(
                                    Files.readAllBytes(path), Files.getLastModifiedTime(path)))));
    return () -> {
      walk(root).stream().filter(path -> !saved.containsKey(path)).forEach(Trees::delete);
      saved.forEach(
          (path, file) ->
              unchecked(
                  () -> {
                    if (file == null) {
                      return Files.isDirectory(path) ? path : Files.createDirectory(path);
                    }
                    if (!Files.exists(path)
                        || !Files.getLastModifiedTime(path).equals(file.modified)) {
                      delete(path);
                      Files.setLastModifiedTime(Files.write(path, file.bytes), file.modified);
                    }
                    return path;
                  }));
    };
  }
}
