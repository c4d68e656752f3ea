package dev.landfall.daemon.source.tree;

import dev.landfall.catalog.storage.Failures;
import dev.landfall.catalog.work.Retries;
import dev.landfall.daemon.source.FileChangedException;
import dev.landfall.daemon.source.SourceFile;
import dev.landfall.daemon.source.UnreadableFileException;
import dev.landfall.daemon.source.version.LocalCopy;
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
  private final SourceFile file;
  private final @Nullable WithdrawnFiles withdrawn;
  private @Nullable Session session;
  private @Nullable InputStream stream;
  private long next;
  private @Nullable LocalCopy copy;

  /** {@code withdrawn} is null where the server is no mailbox. */
  Transfer(Tree tree, SourceFile file, @Nullable WithdrawnFiles withdrawn) {
    this.tree = tree;
    this.file = file;
    this.withdrawn = withdrawn;
  }

  @Override
  public int read(long position, byte[] into, int offset, int length) {
    Retries retries = new Retries(Sessions.RETRIES);
    while (true) {
      try {
        int count = receive(position, into, offset, length);
        copy(position, into, offset, count);
        return count;
      } catch (RefusedException e) {
        requireVersion();
        throw new UnreadableFileException(
            "the server refuses it (%s); let the account read it, then reload it"
                .formatted(Failures.reason(e)),
            e);
      } catch (IOException e) {
        drop();
        tree.sessions().discardIdle();
        if (!retries.pause()) {
          throw e instanceof ShortReplyException
              ? wrongLength()
              : tree.outage("read " + file.path() + " in", e);
        }
      }
    }
  }

  private int receive(long position, byte[] into, int offset, int length) throws IOException {
    InputStream in = streamAt(position);
    int count = length == 0 ? 0 : in.read(into, offset, length);
    if (count < 0) {
      // This fails if the transfer broke. If the file has shrunk, the next try finds that out.
      try {
        in.close();
      } catch (RefusedException e) {
        throw new EOFException("the transfer ended early");
      }
      throw new ShortReplyException();
    }
    next += count;
    if (next == file.size() && in.read(new byte[1], 0, 1) >= 0) {
      throw wrongLength();
    }
    return count;
  }

  private InputStream streamAt(long position) throws IOException {
    if (stream != null && position >= next && position - next <= SHORT_GAP) {
      stream.skipNBytes(position - next);
    } else {
      endTransfer();
      session = tree.sessions().borrow();
      stream = session.read(tree.findVersion(session, file).orElseThrow(this::gone), position);
      if (withdrawn != null) {
        withdrawn.noteFetch(file);
      }
    }
    next = position;
    return stream;
  }

  private void copy(long position, byte[] bytes, int offset, int count) {
    if (withdrawn != null && position == (copy == null ? 0 : copy.size())) {
      copy = copy == null ? withdrawn.newCopy() : copy;
      copy.append(bytes, offset, count);
    }
  }

  @Override
  public void verify() {
    if (file.size() == 0 && copy == null) {
      // Servers list a size of 0 for what they make up as it is fetched.
      read(0, new byte[0], 0, 0);
    }
    if (isThere()) {
      return;
    }
    if (withdrawn == null || copy == null || copy.size() < file.size()) {
      throw gone();
    }
    withdrawn.keep(file, copy, tree.address().toString());
    copy = null;
  }

  private void requireVersion() {
    if (!isThere()) {
      throw gone();
    }
  }

  /** Fails if another version is. */
  private boolean isThere() {
    endTransfer();
    return tree.call("read " + file.path() + " in", other -> tree.findVersion(other, file))
        .isPresent();
  }

  private RuntimeException gone() {
    return withdrawn == null ? new FileChangedException(file.path()) : withdrawn.gone(file);
  }

  private RuntimeException wrongLength() {
    drop();
    requireVersion();
    return UnreadableFileException.wrongLength(file);
  }

  @Override
  public void close() {
    endTransfer();
    if (copy != null) {
      copy.close();
      copy = null;
    }
  }

  /** Keeps the connection if that leaves it fit for use. */
  private void endTransfer() {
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

  /** The server ended the transfer in good order, before the listed size. */
  private static final class ShortReplyException extends IOException {}
}
