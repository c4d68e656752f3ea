package dev.landfall.catalog.relocate;

import dev.landfall.catalog.storage.Locations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The folders in which files used to be, each with the one in which they belong now. */
record PathMapping(Map<Path, Path> folders) {
  private static final Pattern SCHEME = Pattern.compile("(?i)file:(//(localhost)?(?=/))?");

  /** The new location, in the same style; the same one if it is in none of the folders. */
  String apply(String location) {
    if (!Locations.isLocal(location)) {
      return location;
    }
    Path path = Locations.path(location);
    Matcher scheme = SCHEME.matcher(location);
    String prefix = scheme.lookingAt() ? scheme.group() : "";
    return folders.entrySet().stream()
        .filter(folder -> path.startsWith(folder.getKey()))
        .max(Comparator.comparingInt(folder -> folder.getKey().getNameCount()))
        .map(folder -> prefix + folder.getValue().resolve(folder.getKey().relativize(path)))
        .orElse(location);
  }

  Path apply(Path path) {
    return Path.of(apply(path.toString()));
  }

  boolean covers(String location) {
    return !apply(location).equals(location);
  }

  /** Whether both exist and are one, by whatever links or mounts. */
  static boolean isSame(Path one, Path other) {
    try {
      return Files.exists(one) && Files.isSameFile(one, other);
    } catch (IOException absent) {
      return false;
    }
  }
}
