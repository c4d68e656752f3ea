package dev.landfall.daemon.source.tree;

import dev.landfall.catalog.error.OutageException;
import dev.landfall.catalog.error.Secrets;
import dev.landfall.catalog.storage.Failures;
import dev.landfall.daemon.source.Address;
import dev.landfall.daemon.source.FileChangedException;
import dev.landfall.daemon.source.SourceFile;
import java.io.IOException;
import java.util.Optional;

/** A folder on a server: how its files are reached, and what failures there mean. */
record Tree(Address address, Sessions sessions) {
  /** The server's path for a path below the address, which may be empty. */
  static String locate(Session session, Address address, String below) throws IOException {
    String path = below.isEmpty() ? address.path() : address.path() + "/" + below;
    if (path.equals("/~") || path.startsWith("/~/")) {
      path = session.home().replaceFirst("/$", "") + path.substring(2);
    }
    return path.isEmpty() ? "/" : path;
  }

  String locate(Session session, String below) throws IOException {
    return locate(session, address, below);
  }

  /** The file's path on the server, having seen that the listed version is there. */
  String locateVersion(Session session, SourceFile file) throws IOException {
    return findVersion(session, file).orElseThrow(() -> new FileChangedException(file.path()));
  }

  /** The same, but empty if nothing at all is there. */
  Optional<String> findVersion(Session session, SourceFile file) throws IOException {
    String path = locate(session, file.path());
    // First, since closing changes the time that is looked at next.
    if (session.isBeingWritten(path)) {
      throw FileChangedException.stillOpen(file.path());
    }
    Entry entry = session.stat(path);
    if (entry == null && session.stat(locate(session, "")) == null) {
      throw missing();
    }
    if (entry != null && !entry.is(file)) {
      throw new FileChangedException(file.path());
    }
    return entry == null ? Optional.empty() : Optional.of(path);
  }

  /** Runs the call with retries. The action completes "Cannot ... the source". */
  <T> T call(String action, Sessions.Call<T> call) {
    try {
      return sessions.call(call);
    } catch (IOException e) {
      throw outage(action, e);
    }
  }

  OutageException missing() {
    return new OutageException(
        "The source folder " + address + " does not exist. Create it, or correct the path.");
  }

  OutageException outage(String action, IOException cause) {
    String remedy =
        cause instanceof RefusedException
            ? "Check the path, and the account's permissions."
            : "If that lasts, check the server and the network.";
    return new OutageException(
        Secrets.redact(
            "Cannot %s the source %s: %s. %s"
                .formatted(action, address, Failures.reason(cause), remedy)),
        cause);
  }
}
