package dev.landfall.daemon.files;

import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.Manifest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The manifest's records, with the moves that a listing shows already made. */
public final class KnownFiles {
  /** How the reason starts in the record of a path that a file has left. */
  public static final String MOVED = "it was moved to ";

  private final Manifest manifest;
  private final Map<String, FileRecord> changed = new HashMap<>();

  /** What the next commit must record for that to hold, in order. */
  final List<FileRecord> records = new ArrayList<>();

  /** Moved files whose rows are to name their new path. */
  final Set<String> relabelled = new HashSet<>();

  /** Files of which it cannot be told yet whether they are new. */
  final Set<String> undecided = new HashSet<>();

  /** By path, why a file may have been moved, or may be new. */
  final Map<String, String> doubts = new HashMap<>();

  KnownFiles(Manifest manifest) {
    this.manifest = manifest;
  }

  public @Nullable FileRecord file(String path) {
    FileRecord moved = changed.isEmpty() ? null : changed.get(path);
    return moved != null ? moved : manifest.file(path);
  }

  public Collection<FileRecord> files() {
    return changed.isEmpty()
        ? manifest.files()
        : Stream.concat(
                manifest.files().stream().filter(file -> !changed.containsKey(file.path())),
                changed.values().stream())
            .toList();
  }

  /** Loaded files whose path another has taken. */
  public List<FileRecord> predecessors() {
    return Stream.concat(
            manifest.predecessors().stream(), records.stream().filter(FileRecord::isOverwritten))
        .toList();
  }

  void put(FileRecord file) {
    records.add(file);
    changed.put(file.path(), file);
  }
}
