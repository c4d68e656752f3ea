package dev.landfall.daemon.format.sheet;

import static java.util.Objects.requireNonNull;

import dev.landfall.daemon.format.grid.Arena;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * Bytes that are first appended and then read at random. All but the first megabytes go to disk.
 */
final class ByteSpool implements Closeable {
  private static final int IN_MEMORY = 8 << 20;

  private final Path folder;
  private final Arena head = new Arena();
  private @Nullable FileChannel file;
  private @Nullable OutputStream out;
  private long size;

  ByteSpool(Path folder) {
    this.folder = folder;
  }

  long size() {
    return size;
  }

  void append(byte[] bytes) throws IOException {
    int kept = Math.min(bytes.length, IN_MEMORY - head.size());
    head.add(bytes, 0, kept);
    size += bytes.length;
    if (kept < bytes.length) {
      if (out == null) {
        Path path = Files.createTempFile(Files.createDirectories(folder), "strings-", ".tmp");
        file =
            FileChannel.open(
                path,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        out = new BufferedOutputStream(Channels.newOutputStream(file), 1 << 16);
      }
      out.write(bytes, kept, bytes.length - kept);
    }
  }

  void finishAppending() throws IOException {
    if (out != null) {
      out.flush();
    }
  }

  ByteBuffer read(long from, int length) throws IOException {
    if (from + length <= head.size()) {
      return ByteBuffer.wrap(head.bytes(), (int) from, length);
    }
    ByteBuffer bytes = ByteBuffer.allocate(length);
    if (from < head.size()) {
      bytes.put(head.bytes(), (int) from, head.size() - (int) from);
    }
    while (bytes.hasRemaining()) {
      if (requireNonNull(file).read(bytes, from + bytes.position() - IN_MEMORY) < 0) {
        throw new EOFException("a scratch file was cut short");
      }
    }
    return bytes.flip();
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
