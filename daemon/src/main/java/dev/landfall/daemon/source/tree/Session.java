package dev.landfall.daemon.source.tree;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One connection, used by one thread at a time. Paths are absolute and literal.
 *
 * <p>A {@link RefusedException} means that the server answered no. After any other {@link
 * IOException} the session is closed and not used again.
 */
public interface Session extends Closeable {
  /** The folder that a path starting with {@code /~} means. */
  String home() throws IOException;

  /** The folder's entries, links not followed. A folder that is missing is refused. */
  List<Entry> list(String folder) throws IOException;

  /** What is at the path, links followed; null if nothing is. */
  @Nullable Entry stat(String path) throws IOException;

  /** Whether a writer has the file open. False where the store cannot tell, or nothing is there. */
  default boolean isBeingWritten(String path) throws IOException {
    return false;
  }

  /** The bytes from a position on. Nothing else is called until the stream is closed. */
  InputStream read(String path, long position) throws IOException;

  void delete(String path) throws IOException;

  /** Renames to a path that was free a moment ago. */
  void rename(String from, String to) throws IOException;

  /** Creates one folder, whose parent exists. */
  void createFolder(String path) throws IOException;
}
