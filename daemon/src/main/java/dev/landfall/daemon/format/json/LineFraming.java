package dev.landfall.daemon.format.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.text.TextWindow;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Records on lines of their own, so that a broken one costs only its line. One parser runs through
 * the window for as long as each line is one object; any other line is parsed again by itself.
 */
final class LineFraming implements Framing {
  private final TextWindow text;
  private final Records records;
  private @Nullable JsonParser running;
  private int runStart;
  private boolean afterBrokenLine;
  private boolean cutOff;

  LineFraming(TextWindow text, Records records) {
    this.text = text;
    this.records = records;
  }

  @Override
  public boolean advance() throws IOException {
    int lineEnd = text.findLineEnd(text.position());
    if (!text.isSettled(lineEnd)) {
      close();
      lineEnd = text.loadLine();
    }
    if (text.exhausted()) {
      return false;
    }
    byte[] bytes = text.bytes();
    int start = text.skipMark(text.position());
    int end = lineEnd;
    while (start < end && isSpace(bytes[start])) {
      start++;
    }
    while (start < end && isSpace(bytes[end - 1])) {
      end--;
    }
    if (start < end) {
      readLine(start, end, lineEnd);
    }
    text.movePast(lineEnd, 0);
    return true;
  }

  private void readLine(int start, int end, int lineEnd) throws IOException {
    boolean indented = isSpace(text.bytes()[text.position()]);
    if (indented && afterBrokenLine) {
      // It may well be an object, but one from inside a record that was laid out over lines.
      reject("broken JSON: this goes on from the line above; give each record one line", lineEnd);
      return;
    }
    afterBrokenLine = false;
    if (!readRunning(start, end)) {
      Records.Mark mark = records.mark();
      String fault = parseLine(start, end);
      if (fault != null) {
        records.reset(mark);
        reject(fault, lineEnd);
        afterBrokenLine = !indented;
      }
    }
  }

  private boolean readRunning(int start, int end) throws IOException {
    if (running == null) {
      running = Parsers.of(text.bytes(), start, text.limit());
      runStart = start;
    }
    Records.Mark mark = records.mark();
    if (isOneObject(running, start, end)) {
      records.keep(text.bytes(), start, end, text.line());
      return true;
    }
    records.reset(mark);
    close();
    return false;
  }

  private boolean isOneObject(JsonParser parser, int start, int end) throws IOException {
    try {
      return parser.nextToken() == JsonToken.START_OBJECT
          && records.parse(parser, start - runStart, text.line()) == end - start;
    } catch (JsonProcessingException | BadFileException e) {
      // The parser may have run into later lines, so the fault need not be this one's.
      return false;
    }
  }

  private void reject(String fault, int lineEnd) {
    records.keepBroken(text.bytes(), text.position(), lineEnd, text.line(), fault);
    cutOff = lineEnd == text.limit();
  }

  private @Nullable String parseLine(int start, int end) throws IOException {
    try (JsonParser parser = Parsers.of(text.bytes(), start, end)) {
      for (int values = 0; parser.nextToken() != null; values++) {
        if (values > 0 && parser.currentToken() != JsonToken.START_OBJECT) {
          return "broken JSON: text follows the record";
        }
        if (values > RowBatch.TARGET_ROWS * 16) {
          throw new BadFileException(
              "line " + text.line() + ": too many records on one line; give each its own");
        }
        int offset = (int) Parsers.tokenStart(parser);
        int length = records.parse(parser, offset, text.line());
        if (text.bytes()[start] != '{' && start + length < end) {
          return "broken JSON: the line does not start with an object";
        }
        records.keep(text.bytes(), start + offset, start + offset + length, text.line());
      }
      return null;
    } catch (StreamConstraintsException e) {
      throw new BadFileException("line " + text.line() + ": " + Parsers.explain(e), e);
    } catch (JsonProcessingException e) {
      return "broken JSON: " + Parsers.explain(e);
    }
  }

  private static boolean isSpace(byte value) {
    return value == ' ' || value == '\t';
  }

  @Override
  public boolean canGrow() {
    return true;
  }

  @Override
  public boolean cutOff() {
    return cutOff;
  }

  @Override
  public void close() throws IOException {
    if (running != null) {
      running.close();
      running = null;
    }
  }
}
