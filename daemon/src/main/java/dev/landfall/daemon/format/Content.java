package dev.landfall.daemon.format;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SeekableByteChannel;

/** The bytes of one version of one file. They may be read any number of times. */
public interface Content {
  /** The path below the source. */
  String path();

  long size();

  InputStream open() throws IOException;

  /** For formats that are read from their end. */
  SeekableByteChannel openRanges() throws IOException;

  /** Called at the start of each reading. */
  default UnpackedTap newTap() {
    return UnpackedTap.NONE;
  }
}
