package dev.landfall.daemon.source.version;

/**
 * One listed version of a file, open for reading by one thread. Failures are unchecked, as {@link
 * dev.landfall.daemon.source.Source} describes.
 */
public interface OpenVersion extends AutoCloseable {
  /** Reads at least one byte, or returns -1 if the file ends before the position. */
  int read(long position, byte[] into, int offset, int length);

  /** Fails unless all bytes read so far were of the listed version. */
  void verify();

  @Override
  void close();
}
