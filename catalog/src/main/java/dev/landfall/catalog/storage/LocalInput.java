package dev.landfall.catalog.storage;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;

/** A local file to read. Only a file that is truly absent is reported as not found. */
final class LocalInput implements InputFile {
  static final long UNKNOWN_LENGTH = -1;

  private final String location;
  private final Path path;
  private final long knownLength;

  LocalInput(String location, long knownLength) {
    this.location = location;
    this.path = Locations.path(location);
    this.knownLength = knownLength;
  }

  @Override
  public long getLength() {
    try {
      return knownLength > 0 ? knownLength : Files.size(path);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public SeekableInputStream newStream() {
    try {
      return new Reading(new RandomAccessFile(path.toFile(), "r"));
    } catch (FileNotFoundException e) {
      throw failure(e);
    }
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public boolean exists() {
    try {
      Files.size(path);
      return true;
    } catch (NoSuchFileException e) {
      return false;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public String toString() {
    return location;
  }

  private RuntimeException failure(IOException cause) {
    return Files.notExists(path)
        ? new NotFoundException(cause, "File does not exist: %s", location)
        : new UncheckedIOException("Cannot read " + location, cause);
  }

  /** Buffered, because Avro and Thrift read single bytes. */
  private static final class Reading extends SeekableInputStream {
    private static final int LARGEST_READ = 1 << 20;

    private final RandomAccessFile file;
    private final byte[] buffer = new byte[8192];
    private long bufferStart;
    private int buffered;
    private long position;

    Reading(RandomAccessFile file) {
      this.file = file;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void seek(long newPosition) {
      position = newPosition;
    }

    @Override
    public long skip(long count) throws IOException {
      long skipped = Math.max(0, Math.min(count, file.length() - position));
      position += skipped;
      return skipped;
    }

    @Override
    public int read() throws IOException {
      return isBuffered() || fill() ? buffer[(int) (position++ - bufferStart)] & 0xFF : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      Objects.checkFromIndexSize(offset, length, into.length);
      int done = 0;
      while (done < length) {
        int count = readSome(into, offset + done, length - done);
        if (count < 0) {
          return done == 0 ? -1 : done;
        }
        position += count;
        done += count;
      }
      return done;
    }

    private int readSome(byte[] into, int offset, int length) throws IOException {
      if (!isBuffered() && length >= buffer.length) {
        file.seek(position);
        // The JDK allocates native memory of the request's size.
        return file.read(into, offset, Math.min(length, LARGEST_READ));
      }
      if (!isBuffered() && !fill()) {
        return -1;
      }
      int start = (int) (position - bufferStart);
      int count = Math.min(length, buffered - start);
      System.arraycopy(buffer, start, into, offset, count);
      return count;
    }

    private boolean isBuffered() {
      return position >= bufferStart && position < bufferStart + buffered;
    }

    private boolean fill() throws IOException {
      file.seek(position);
      buffered = Math.max(0, file.read(buffer));
      bufferStart = position;
      return buffered > 0;
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
