package dev.landfall.daemon.source.tree;

import dev.landfall.daemon.source.Listed;
import org.jspecify.annotations.Nullable;

/**
 * What a server says of one name in a folder.
 *
 * @param token the server's own mark of the version; empty where it has none
 */
public record Entry(String name, Kind kind, long size, long modifiedMillis, String token) {
  /** The kinds of entry. */
  public enum Kind {
    FILE,
    FOLDER,
    LINK,
    OTHER
  }

  Listed listed(String path, @Nullable String refusal) {
    return new Listed(path, size, modifiedMillis * 1000, token, refusal);
  }

  boolean is(Listed file) {
    return kind == Kind.FILE && listed(file.path(), null).equals(file);
  }
}
