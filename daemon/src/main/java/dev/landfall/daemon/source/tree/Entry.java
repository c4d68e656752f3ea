package dev.landfall.daemon.source.tree;

import dev.landfall.daemon.source.SourceFile;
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

  SourceFile listed(String path, @Nullable String refusal) {
    return new SourceFile(path, size, modifiedMillis * 1000, token, refusal);
  }

  boolean is(SourceFile file) {
    return kind == Kind.FILE && listed(file.path(), null).equals(file);
  }
}
