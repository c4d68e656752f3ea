package dev.landfall.daemon.fetch;

import dev.landfall.catalog.error.OutageException;
import dev.landfall.daemon.source.FileChangedException;
import dev.landfall.daemon.source.UnreadableFileException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;
import java.util.function.UnaryOperator;

/** A source's channel, whose unchecked failures are reported on their way out. */
final class WatchedChannel implements SeekableByteChannel {
  /** A call to a source. */
  interface Call<T> {
    T run() throws IOException;
  }

  private final SeekableByteChannel channel;
  private final UnaryOperator<RuntimeException> report;

  WatchedChannel(SeekableByteChannel channel, UnaryOperator<RuntimeException> report) {
    this.channel = channel;
    this.report = report;
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    return watch(() -> channel.read(into));
  }

  @Override
  public long position() throws IOException {
    return watch(channel::position);
  }

  @Override
  public SeekableByteChannel position(long position) throws IOException {
    watch(() -> channel.position(position));
    return this;
  }

  @Override
  public long size() throws IOException {
    return watch(channel::size);
  }

  @Override
  public boolean isOpen() {
    return channel.isOpen();
  }

  @Override
  public void close() throws IOException {
    watch(
        () -> {
          channel.close();
          return true;
        });
  }

  @Override
  public int write(ByteBuffer from) {
    throw new NonWritableChannelException();
  }

  @Override
  public SeekableByteChannel truncate(long size) {
    throw new NonWritableChannelException();
  }

  private <T> T watch(Call<T> call) throws IOException {
    try {
      return call.run();
    } catch (OutageException | FileChangedException | UnreadableFileException e) {
      throw report.apply(e);
    }
  }
}
