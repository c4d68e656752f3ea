package dev.landfall.daemon.source.local;

import static java.util.Objects.requireNonNull;

import dev.landfall.daemon.source.SourceFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What one {@code stat} call says of a file. */
record Stat(int mode, long size, FileTime modified, FileTime changed, long inode) {
  private static final int TYPE = 0xF000;
  private static final int FILE = 0x8000;
  private static final int FOLDER = 0x4000;
  private static final int LINK = 0xA000;

  static Stat of(Path path, LinkOption... options) throws IOException {
    Map<String, Object> values =
        Files.readAttributes(path, "unix:mode,size,lastModifiedTime,ctime,ino", options);
    return new Stat(
        (Integer) requireNonNull(values.get("mode")),
        (Long) requireNonNull(values.get("size")),
        (FileTime) requireNonNull(values.get("lastModifiedTime")),
        (FileTime) requireNonNull(values.get("ctime")),
        (Long) requireNonNull(values.get("ino")));
  }

  boolean isFile() {
    return (mode & TYPE) == FILE;
  }

  boolean isFolder() {
    return (mode & TYPE) == FOLDER;
  }

  boolean isLink() {
    return (mode & TYPE) == LINK;
  }

  SourceFile listed(String path, @Nullable String refusal) {
    String token = changed.to(TimeUnit.NANOSECONDS) + ":" + inode;
    return new SourceFile(path, size, modified.to(TimeUnit.MICROSECONDS), token, refusal);
  }

  boolean is(SourceFile file) {
    return isFile() && listed(file.path(), null).equals(file);
  }

  /** As {@link #is}, but for the change time, which our own links and renames move on. */
  boolean isRelinked(SourceFile file) {
    return isFile()
        && size == file.size()
        && modified.to(TimeUnit.MICROSECONDS) == file.modifiedMicros()
        && file.token().endsWith(":" + inode);
  }
}
