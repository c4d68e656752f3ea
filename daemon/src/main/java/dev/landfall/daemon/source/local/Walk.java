package dev.landfall.daemon.source.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.landfall.daemon.source.SourceFile;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** One listing of a local tree, with one {@code stat} call for each plain file. */
final class Walk {
  private static final String NOT_A_FILE = "not a regular file, but a pipe, socket or device";
  private static final int AT_ONCE = 4096;
  private static final int WORTH_SHARING = 256;

  private final Path root;
  private final boolean followLinks;
  private final Predicate<String> enter;
  private final Consumer<SourceFile> files;

  /** The real paths of the folders being listed, to which a link must not lead back. */
  private final Set<Path> above = new HashSet<>();

  /** The root must be a real path. */
  Walk(Path root, boolean followLinks, Predicate<String> enter, Consumer<SourceFile> files) {
    this.root = root;
    this.followLinks = followLinks;
    this.enter = enter;
    this.files = files;
  }

  void run() throws IOException {
    list(root, "");
  }

  private void list(Path folder, String prefix) throws IOException {
    if (!above.add(folder)) {
      return;
    }
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
      List<Path> some = new ArrayList<>();
      for (Path entry : entries) {
        some.add(entry);
        if (some.size() == AT_ONCE) {
          visitAll(some, prefix);
          some.clear();
        }
      }
      visitAll(some, prefix);
    } catch (DirectoryIteratorException e) {
      throw e.getCause();
    } finally {
      above.remove(folder);
    }
  }

  /**
   * The {@code stat} calls are most of a listing's cost, so they are shared out among the cores.
   */
  private void visitAll(List<Path> entries, String prefix) throws IOException {
    List<Optional<Stat>> stats =
        entries.size() < WORTH_SHARING
            ? Collections.nCopies(entries.size(), Optional.empty())
            : entries.parallelStream().map(Walk::tryStat).toList();
    for (int i = 0; i < entries.size(); i++) {
      Path entry = entries.get(i);
      Optional<Stat> stat = stats.get(i);
      try {
        visit(
            entry,
            prefix.concat(PathCodec.of(entry)),
            stat.isPresent() ? stat.get() : Stat.of(entry, NOFOLLOW_LINKS));
      } catch (NoSuchFileException | NotDirectoryException vanished) {
        // Taken away since its folder was read.
      }
    }
  }

  /** Empty after a failure, which is met again in the entry's turn. */
  private static Optional<Stat> tryStat(Path entry) {
    try {
      return Optional.of(Stat.of(entry, NOFOLLOW_LINKS));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  private void visit(Path entry, String path, Stat stat) throws IOException {
    if (stat.isLink()) {
      visitLink(entry, path, stat);
    } else {
      accept(entry, path, stat);
    }
  }

  private void visitLink(Path link, String path, Stat own) throws IOException {
    Path target;
    try {
      target = link.toRealPath();
    } catch (IOException e) {
      if (Files.isSymbolicLink(link)) {
        files.accept(own.listed(path, "a link to nothing that can be read; repair or remove it"));
      }
      return;
    }
    Stat stat = Stat.of(target);
    if (!followLinks && !target.startsWith(root)) {
      files.accept(
          own.listed(path, "a link that leads out of the source; set follow-links to load it"));
    } else if (!followLinks && stat.isFolder()) {
      files.accept(own.listed(path, "a link to a folder; set follow-links to enter it"));
    } else {
      accept(target, path, stat);
    }
  }

  private void accept(Path real, String path, Stat stat) throws IOException {
    if (stat.isFolder()) {
      if (enter.test(path)) {
        list(real, path + "/");
      }
    } else if (PathCodec.hasEscapes(path)
        && !Files.isSameFile(real, PathCodec.resolve(root, path))) {
      files.accept(
          stat.listed(
              path + " (not UTF-8)", "its name is not UTF-8 and reads like another's; rename it"));
    } else {
      files.accept(stat.listed(path, stat.isFile() ? null : NOT_A_FILE));
    }
  }
}
