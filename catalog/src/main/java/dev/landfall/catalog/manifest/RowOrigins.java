package dev.landfall.catalog.manifest;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Tells which file on record a stored row came from, though paths are moved and used again. */
public final class RowOrigins {
  private final Manifest manifest;

  /** By path and first {@code _loaded_at}, the files that no longer have that path. */
  private final Map<String, TreeMap<Long, FileRecord>> earlier = new HashMap<>();

  public RowOrigins(Manifest manifest) {
    this.manifest = manifest;
    manifest.predecessors().forEach(file -> file.spans().forEach(span -> add(span, file)));
    for (FileRecord file : manifest.files()) {
      if (file.applied() != null) {
        file.applied().earlierPaths().forEach(span -> add(span, file));
      }
    }
  }

  private void add(RowSpan span, FileRecord file) {
    earlier.computeIfAbsent(span.path(), path -> new TreeMap<>()).put(span.since(), file);
  }

  /** Null if the manifest holds no such file as loaded. */
  public @Nullable FileRecord fileOf(String path, long loadedAt) {
    FileRecord file = manifest.file(path);
    if (file != null && file.applied() != null && file.applied().since() <= loadedAt) {
      return file;
    }
    TreeMap<Long, FileRecord> others = earlier.get(path);
    Map.Entry<Long, FileRecord> last = others == null ? null : others.floorEntry(loadedAt);
    return last == null ? null : last.getValue();
  }
}
