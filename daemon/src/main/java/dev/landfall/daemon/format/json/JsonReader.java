package dev.landfall.daemon.format.json;

import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.format.NotDataException;
import dev.landfall.daemon.format.RawBatch;
import dev.landfall.daemon.format.RawReader;
import dev.landfall.daemon.format.ReadHints;
import dev.landfall.daemon.format.grid.GridBatch;
import dev.landfall.daemon.format.text.TextWindow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads JSON records as batches with a column for each top-level key. */
public final class JsonReader implements RawReader {
  private final TextWindow text;
  private final Records records;
  private final Framing framing;
  private final boolean pointed;
  private final GridBatch batch = new GridBatch();
  private int nextRow;
  private long rows;
  private boolean ended;
  private @Nullable String wrapped;

  /**
   * The text's stream stays the caller's to close.
   *
   * @param namedLines whether the file's name says that it has a record on each line
   */
  public JsonReader(TextWindow text, ReadHints hints, boolean namedLines) throws IOException {
    JsonLayout layout = new JsonLayout(text);
    if (layout.isBlank()) {
      throw NotDataException.empty();
    }
    String pointer = Objects.requireNonNullElse(hints.format().records(), "");
    this.text = text;
    this.pointed = !pointer.isEmpty();
    this.records = new Records(hints.passOverJsonNulls());
    this.framing =
        !pointed && layout.isLines(namedLines)
            ? new LineFraming(text, records)
            : new DocumentFraming(text, records, pointer);
  }

  @Override
  public @Nullable RawBatch next() {
    if (nextRow == records.grid().rows()) {
      readMore();
    }
    if (nextRow == records.grid().rows()) {
      return null;
    }
    records.fill(batch, nextRow);
    nextRow += batch.size();
    rows += batch.size();
    wrapped = rows == 1 && !pointed ? keyOfObjects() : null;
    return batch;
  }

  private void readMore() {
    records.clear();
    nextRow = 0;
    try {
      while (!ended && !records.isFull()) {
        ended = !framing.advance();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The key under which a lone record has an array of objects, as the reply of an API has. */
  private @Nullable String keyOfObjects() {
    for (int column = 0; column < batch.names().size(); column++) {
      if (batch.column(column) instanceof Cells cells
          && cells.kind(0) == Cells.NESTED
          && cells.buffer()[cells.start(0)] == '[') {
        int at = cells.start(0) + 1;
        while (cells.buffer()[at] <= ' ') {
          at++;
        }
        if (cells.buffer()[at] == '{') {
          return batch.names().get(column);
        }
      }
    }
    return null;
  }

  @Override
  public Facts facts() {
    List<String> notices = new ArrayList<>();
    if (wrapped != null) {
      String pointer = "/" + wrapped.replace("~", "~0").replace("/", "~1");
      notices.add("read as one row; if the rows are in its array, set format.records: " + pointer);
    }
    return new Facts(
        false,
        null,
        text.lastLine(),
        framing.canGrow() && text.endsWithLineEnd(),
        framing.cutOff(),
        List.copyOf(notices));
  }

  @Override
  public void close() {
    try {
      framing.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
