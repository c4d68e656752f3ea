package dev.landfall.daemon.format.sheet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.landfall.daemon.format.archive.Zip;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The table of strings to which a workbook's text cells point. */
final class SharedStrings implements Closeable {
  private final ByteSpool texts;
  private final ByteSpool offsets;
  private long count;

  SharedStrings(Path scratch) {
    this.texts = new ByteSpool(scratch);
    this.offsets = new ByteSpool(scratch);
  }

  void load(Zip zip, @Nullable String part) throws IOException {
    // Some writers link to the table though they have no strings, and leave it out.
    if (part == null || !zip.names().contains(part)) {
      return;
    }
    appendOffset();
    try (XmlPart xml = new XmlPart(zip, part)) {
      StringBuilder text = new StringBuilder();
      while (xml.nextWithin(0)) {
        if (xml.is("si")) {
          text.setLength(0);
          xml.readRuns(text);
          texts.append(CellText.unescape(text.toString()).getBytes(UTF_8));
          appendOffset();
          count++;
        }
      }
    }
    texts.finishAppending();
    offsets.finishAppending();
  }

  /** As UTF-8, between the position and the limit. */
  ByteBuffer get(int index) throws IOException {
    if (index >= count) {
      throw XmlPart.damaged("a cell points to a string that is missing");
    }
    ByteBuffer bounds = offsets.read((long) index * Long.BYTES, 2 * Long.BYTES);
    long start = bounds.getLong();
    return texts.read(start, (int) (bounds.getLong() - start));
  }

  private void appendOffset() throws IOException {
    offsets.append(ByteBuffer.allocate(Long.BYTES).putLong(texts.size()).array());
  }

  @Override
  public void close() throws IOException {
    try (offsets) {
      texts.close();
    }
  }
}
