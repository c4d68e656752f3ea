package dev.landfall.daemon.source.sftp;

import com.jcraft.jsch.ChannelSftp;
import com.jcraft.jsch.SftpATTRS;
import com.jcraft.jsch.SftpException;
import dev.landfall.catalog.storage.Failures;
import dev.landfall.daemon.source.tree.Entry;
import dev.landfall.daemon.source.tree.RefusedException;
import dev.landfall.daemon.source.tree.Session;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One SFTP channel on a connection of its own. */
final class SftpSession implements Session {
  private static final Pattern WILDCARD = Pattern.compile("[\\\\*?]");

  private final com.jcraft.jsch.Session connection;
  private final ChannelSftp channel;
  private final Watchdog watchdog;

  SftpSession(com.jcraft.jsch.Session connection, ChannelSftp channel, Duration timeout) {
    this.connection = connection;
    this.channel = channel;
    this.watchdog = new Watchdog(timeout, connection::disconnect);
  }

  @Override
  public String home() throws IOException {
    return ask(channel::getHome);
  }

  @Override
  public List<Entry> list(String folder) throws IOException {
    if (!ask(() -> channel.stat(literal(folder))).isDir()) {
      throw new RefusedException("it is not a folder");
    }
    List<Entry> entries = new ArrayList<>();
    tell(
        () ->
            channel.ls(
                literal(folder),
                found -> {
                  watchdog.waiting();
                  entries.add(entry(found.getFilename(), found.getAttrs()));
                  return ChannelSftp.LsEntrySelector.CONTINUE;
                }));
    return entries;
  }

  @Override
  public @Nullable Entry stat(String path) throws IOException {
    return ask(() -> find(path)).orElse(null);
  }

  private Optional<Entry> find(String path) throws SftpException {
    try {
      return Optional.of(entry(path, channel.stat(literal(path))));
    } catch (SftpException e) {
      if (e.id == ChannelSftp.SSH_FX_NO_SUCH_FILE) {
        return Optional.empty();
      }
      throw e;
    }
  }

  @Override
  public InputStream read(String path, long position) throws IOException {
    InputStream bytes = ask(() -> channel.get(literal(path), null, position));
    return new FilterInputStream(bytes) {
      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        int count;
        do {
          count = ask(() -> bytes.read(into, offset, length));
        } while (count == 0 && length > 0);
        return count;
      }

      @Override
      public long skip(long count) throws IOException {
        int length = (int) Math.min(count, 64 << 10);
        return Math.max(0, read(new byte[length], 0, length));
      }

      @Override
      public void close() throws IOException {
        tell(bytes::close);
      }
    };
  }

  @Override
  public void delete(String path) throws IOException {
    tell(() -> channel.rm(literal(path)));
  }

  @Override
  public void rename(String from, String to) throws IOException {
    tell(() -> channel.rename(literal(from), literal(to)));
  }

  @Override
  public void createFolder(String path) throws IOException {
    // The one call that takes its path as it is.
    tell(() -> channel.mkdir(path));
  }

  @Override
  public void close() {
    watchdog.close();
    connection.disconnect();
  }

  /** JSch reads paths as patterns: unescaped, deleting {@code *.csv} would delete every match. */
  private static String literal(String path) {
    return WILDCARD.matcher(path).replaceAll("\\\\$0");
  }

  private static Entry entry(String name, SftpATTRS stat) {
    Entry.Kind kind = Entry.Kind.FILE;
    if (stat.isDir()) {
      kind = Entry.Kind.FOLDER;
    } else if (stat.isLink()) {
      kind = Entry.Kind.LINK;
    } else if (stat.isFifo() || stat.isSock() || stat.isChr() || stat.isBlk()) {
      kind = Entry.Kind.OTHER;
    }
    return new Entry(
        name, kind, stat.getSize(), Integer.toUnsignedLong(stat.getMTime()) * 1000, "");
  }

  private <T> T ask(Question<T> question) throws IOException {
    watchdog.waiting();
    try {
      T answer = question.ask();
      watchdog.requireInTime();
      return answer;
    } catch (SftpException e) {
      watchdog.requireInTime();
      // A general failure may be a full disk or a passing fault, which is not one file's doing.
      if (e.id == ChannelSftp.SSH_FX_NO_SUCH_FILE || e.id == ChannelSftp.SSH_FX_PERMISSION_DENIED) {
        throw new RefusedException(Failures.reason(e));
      }
      throw new IOException(e);
    } finally {
      watchdog.done();
    }
  }

  private void tell(Command command) throws IOException {
    ask(
        () -> {
          command.run();
          return true;
        });
  }

  private interface Question<T> {
    T ask() throws SftpException, IOException;
  }

  private interface Command {
    void run() throws SftpException, IOException;
  }
}
