package dev.landfall.daemon.source.tree;

import dev.landfall.catalog.storage.Failures;
import dev.landfall.catalog.work.Retries;
import dev.landfall.daemon.source.Listed;
import dev.landfall.daemon.source.UnreadableFileException;
import dev.landfall.daemon.source.version.OpenVersion;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one version of a file from a server, and resumes on a new connection where a broken one
 * stopped. These protocols cannot pin a version, so it is looked at before and after.
 */
final class Transfer implements OpenVersion {
  /** Up to here, reading bytes that nobody wants is cheaper than a new transfer. */
  private static final long SHORT_GAP = 1 << 20;

  private final Tree tree;
  private final Listed file;
  private @Nullable Session session;
  private @Nullable InputStream stream;
  private long next;

  Transfer(Tree tree, Listed file) {
    this.tree = tree;
    this.file = file;
  }

  @Override
  public int read(long position, byte[] into, int offset, int length) {
    Retries retries = new Retries(Sessions.RETRIES);
    while (true) {
      try {
        int count = streamAt(position).read(into, offset, length);
        if (count < 0) {
          // If the file has really shrunk, the next try finds that out.
          throw new EOFException("the transfer ended early");
        }
        next += count;
        return count;
      } catch (RefusedException e) {
        verify();
        throw new UnreadableFileException(
            "the server refuses it (%s); let the account read it, then reload it"
                .formatted(Failures.reason(e)),
            e);
      } catch (IOException e) {
        drop();
        tree.sessions().discardIdle();
        if (!retries.pause()) {
          throw tree.outage("read " + file.path() + " in", e);
        }
      }
    }
  }

  private InputStream streamAt(long position) throws IOException {
    if (stream != null && position >= next && position - next <= SHORT_GAP) {
      stream.skipNBytes(position - next);
    } else {
      close();
      session = tree.sessions().borrow();
      stream = session.read(tree.locateVersion(session, file), position);
    }
    next = position;
    return stream;
  }

  @Override
  public void verify() {
    close();
    tree.call("read " + file.path() + " in", other -> tree.locateVersion(other, file));
  }

  /** Ends the transfer, and keeps the connection if that leaves it fit for use. */
  @Override
  public void close() {
    try {
      if (stream != null) {
        stream.close();
      }
      if (session != null) {
        tree.sessions().giveBack(session);
        session = null;
      }
    } catch (IOException unfit) {
      // The connection is dropped below.
    } finally {
      drop();
    }
  }

  private void drop() {
    if (session != null) {
      tree.sessions().discard(session);
    }
    session = null;
    stream = null;
  }
}
