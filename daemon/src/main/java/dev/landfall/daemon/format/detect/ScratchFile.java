package dev.landfall.daemon.format.detect;

import dev.landfall.daemon.format.Content;
import dev.landfall.daemon.source.SourceFile;
import dev.landfall.daemon.source.version.LocalCopy;
import dev.landfall.daemon.source.version.VersionChannel;
import dev.landfall.daemon.source.version.VersionStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;

/** An unpacked copy, for formats that are read from their end. Closing it deletes it. */
record ScratchFile(String path, LocalCopy copy) implements Content, Closeable {
  static ScratchFile copyOf(InputStream in, String path, Path folder) throws IOException {
    LocalCopy copy = new LocalCopy(folder);
    try {
      byte[] buffer = new byte[64 << 10];
      for (int count; (count = in.read(buffer)) >= 0; ) {
        copy.append(buffer, 0, count);
      }
      return new ScratchFile(path, copy);
    } catch (IOException | RuntimeException e) {
      copy.close();
      throw e;
    }
  }

  @Override
  public long size() {
    return copy.size();
  }

  @Override
  public InputStream open() {
    return new VersionStream(version(), copy.reader());
  }

  @Override
  public SeekableByteChannel openRanges() {
    return new VersionChannel(version(), copy.reader());
  }

  private SourceFile version() {
    return new SourceFile(path, size(), 0, "", null);
  }

  @Override
  public void close() {
    copy.close();
  }
}
