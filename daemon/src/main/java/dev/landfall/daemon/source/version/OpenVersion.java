package dev.landfall.daemon.source.version;

/**
 * One listed version of a file, open for reading by one thread. Failures are unchecked, as {@link
 * dev.landfall.daemon.source.Source} describes.
 */
public interface OpenVersion extends AutoCloseable {
  /**
   * Reads at least one byte, all within the listed size. Fails if the file ends before the
   * position, and if the read reaches that size while the store has more to send.
   */
  int read(long position, byte[] into, int offset, int length);

  /** Fails unless all bytes read so far were of the listed version. */
  void verify();

  @Override
  void close();
}
