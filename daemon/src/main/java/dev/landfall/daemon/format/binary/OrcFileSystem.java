package dev.landfall.daemon.format.binary;

import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * One file's bytes in the only shape that the ORC library reads. It touches no real file system.
 */
final class OrcFileSystem extends FileSystem {
  static final Path PATH = new Path("file.orc");

  private final RangeReader file;

  OrcFileSystem(RangeReader file) {
    this.file = file;
  }

  @Override
  public FSDataInputStream open(Path path) {
    return new FSDataInputStream(new Input());
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) {
    return open(path);
  }

  @Override
  public FileStatus getFileStatus(Path path) {
    return new FileStatus(file.size(), false, 1, file.size(), 0, path);
  }

  @Override
  public URI getUri() {
    return PATH.toUri();
  }

  @Override
  public Path getWorkingDirectory() {
    return PATH;
  }

  @Override
  public void setWorkingDirectory(Path path) {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileStatus[] listStatus(Path path) {
    throw new UnsupportedOperationException();
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress) {
    throw new UnsupportedOperationException();
  }

  @Override
  public FSDataOutputStream append(Path path, int bufferSize, Progressable progress) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean rename(Path from, Path to) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean delete(Path path, boolean recursive) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean mkdirs(Path path, FsPermission permission) {
    throw new UnsupportedOperationException();
  }

  private final class Input extends FSInputStream {
    private long position;

    @Override
    public void seek(long target) {
      position = target;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public boolean seekToNewSource(long target) {
      return false;
    }

    @Override
    public int read() throws IOException {
      return file.read(position++, 1)[0] & 0xff;
    }

    /** The library asks only for bytes that it needs, so too few is an error. */
    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      file.read(position, into, offset, length);
      position += length;
      return length;
    }
  }
}
