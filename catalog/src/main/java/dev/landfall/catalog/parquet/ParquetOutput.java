package dev.landfall.catalog.parquet;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.iceberg.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/** An Iceberg file as parquet-java wants it, buffered since footers are written byte by byte. */
final class ParquetOutput extends PositionOutputStream implements org.apache.parquet.io.OutputFile {
  private final String location;
  private final OutputStream out;
  private long position;
  private boolean closed;

  /** Creates the file, which must not exist. */
  ParquetOutput(OutputFile file) {
    location = file.location();
    out = new BufferedOutputStream(file.create(), 32 << 10);
  }

  @Override
  public PositionOutputStream create(long blockSizeHint) {
    return this;
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockSizeHint) {
    return this;
  }

  @Override
  public boolean supportsBlockSize() {
    return false;
  }

  @Override
  public long defaultBlockSize() {
    return 0;
  }

  @Override
  public String getPath() {
    return location;
  }

  @Override
  public long getPos() {
    return position;
  }

  @Override
  public void write(int value) throws IOException {
    out.write(value);
    position++;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    out.write(bytes, offset, length);
    position += length;
  }

  @Override
  public void close() throws IOException {
    if (!closed) {
      closed = true;
      out.close();
    }
  }
}
