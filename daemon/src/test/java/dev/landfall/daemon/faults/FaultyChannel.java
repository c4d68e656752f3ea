package dev.landfall.daemon.faults;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;

/** Lies under the product's own local FileIO, so that only the syncs that it really makes count. */
final class FaultyChannel extends FileChannel {
  private final Path path;
  private final Injector injector;
  private final Platter platter;

  /** Null for a folder. */
  private FileChannel file;

  FaultyChannel(Path path, OpenOption[] options, Injector injector, Platter platter) {
    this.path = path;
    this.injector = injector;
    this.platter = platter;
    if (!Files.isDirectory(path)) {
      injector.step(
          Step.CREATE_FILE,
          path,
          () -> {
            file = Trees.unchecked(() -> FileChannel.open(path, options));
            platter.created(path);
          });
    }
  }

  @Override
  public int write(ByteBuffer bytes) throws IOException {
    int count = bytes.remaining();
    platter.written(path);
    checked(
        () ->
            injector.step(
                Step.WRITE_FILE,
                path,
                () -> Trees.unchecked(() -> file.write(bytes)),
                () ->
                    Trees.unchecked(() -> file.write(bytes.limit(bytes.position() + count / 2)))));
    return count - bytes.remaining();
  }

  @Override
  public void force(boolean metadata) throws IOException {
    if (path.startsWith(platter.warehouse)) {
      checked(() -> injector.step(Step.SYNC, path, () -> platter.synced(path)));
    }
  }

  @Override
  protected void implCloseChannel() throws IOException {
    if (file != null) {
      file.close();
    }
  }

  private static void checked(Runnable step) throws IOException {
    try {
      step.run();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  @Override
  public int read(ByteBuffer into) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long read(ByteBuffer[] into, int offset, int length) {
    throw new UnsupportedOperationException();
  }

  @Override
  public int read(ByteBuffer into, long position) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long write(ByteBuffer[] bytes, int offset, int length) {
    throw new UnsupportedOperationException();
  }

  @Override
  public int write(ByteBuffer bytes, long position) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long position() {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileChannel position(long position) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long size() {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileChannel truncate(long size) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long transferTo(long position, long count, WritableByteChannel target) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long transferFrom(ReadableByteChannel source, long position, long count) {
    throw new UnsupportedOperationException();
  }

  @Override
  public MappedByteBuffer map(MapMode mode, long position, long size) {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileLock lock(long position, long size, boolean shared) {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileLock tryLock(long position, long size, boolean shared) {
    throw new UnsupportedOperationException();
  }
}
