package dev.landfall.daemon.format.detect;

import dev.landfall.daemon.format.Content;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** An unpacked copy, for formats that are read from their end. Closing it deletes it. */
record ScratchFile(String path, long size, Path file) implements Content, Closeable {
  static ScratchFile copyOf(InputStream in, String path, Path folder) throws IOException {
    Path file = Files.createTempFile(Files.createDirectories(folder), "unpacked-", ".tmp");
    try (OutputStream out = Files.newOutputStream(file)) {
      return new ScratchFile(path, in.transferTo(out), file);
    } catch (IOException | RuntimeException e) {
      Files.deleteIfExists(file);
      throw e;
    }
  }

  @Override
  public InputStream open() throws IOException {
    return Files.newInputStream(file);
  }

  @Override
  public SeekableByteChannel openRanges() throws IOException {
    return Files.newByteChannel(file);
  }

  @Override
  public void close() throws IOException {
    Files.deleteIfExists(file);
  }
}
