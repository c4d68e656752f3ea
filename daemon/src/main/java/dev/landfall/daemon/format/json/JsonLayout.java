package dev.landfall.daemon.format.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonEOFException;
import dev.landfall.daemon.format.text.TextWindow;
import java.io.IOException;

/** What the start of a text shows of its JSON. */
public final class JsonLayout {
  private static final int SAMPLE_LINES = 200;
  private static final int SAMPLE_BYTES = 1 << 20;

  private final TextWindow text;
  private int lines;
  private int objectLines;
  private int closingLines;
  private int sampleEnd;

  public JsonLayout(TextWindow text) {
    this.text = text;
  }

  /** Whether the text starts as records do, and not as a header such as {@code [id],[name]}. */
  public boolean isJson() {
    int at = skipSpace(text.position());
    if (byteAt(at) == '[') {
      at = skipSpace(at + 1);
      if (byteAt(at) == ']') {
        return skipSpace(at + 1) == text.limit();
      }
    }
    int second = byteAt(skipSpace(at + 1));
    return byteAt(at) == '{' && (second == '"' || second == '}');
  }

  boolean isBlank() {
    return text.ended() && skipSpace(text.position()) == text.limit();
  }

  /** Whether each record has a line of its own, even if some are broken. */
  boolean isLines(boolean namedLines) throws IOException {
    countLines();
    if (lines == 0) {
      return false;
    }
    if (objectLines == lines) {
      return true;
    }
    boolean array = byteAt(skipSpace(text.position())) == '[';
    if (array && !(namedLines && objectLines > 0)) {
      return false;
    }
    if (!array && isSoundAcrossLines()) {
      return false;
    }
    // Lines from inside an indented record must never be taken for records.
    return objectLines * 2 >= lines || (closingLines == 0 && (namedLines || objectLines > 0));
  }

  private void countLines() {
    byte[] bytes = text.bytes();
    int at = text.position();
    while (at < text.limit() && lines < SAMPLE_LINES && at - text.position() < SAMPLE_BYTES) {
      int end = text.findLineEnd(at);
      if (end == text.limit() && !text.ended()) {
        return;
      }
      int last = end - 1;
      while (last >= at && (bytes[last] == ' ' || bytes[last] == '\t')) {
        last--;
      }
      if (last >= at) {
        lines++;
        objectLines += bytes[at] == '{' && bytes[last] == '}' ? 1 : 0;
        closingLines += bytes[at] == '}' ? 1 : 0;
      }
      sampleEnd = end;
      at = end + 1;
    }
  }

  /** Whether a record that spans lines is well formed, and so is all before it. */
  private boolean isSoundAcrossLines() throws IOException {
    int firstLine = 0;
    try (JsonParser parser = Parsers.of(text.bytes(), text.position(), sampleEnd)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        firstLine = parser.currentTokenLocation().getLineNr();
        parser.skipChildren();
        if (parser.currentTokenLocation().getLineNr() > firstLine) {
          return true;
        }
      }
      return false;
    } catch (JsonProcessingException e) {
      // The end of the sample, which may fall within the first record.
      boolean atEnd =
          e instanceof JsonEOFException || e.getOriginalMessage().contains("end-of-input");
      return atEnd && firstLine == 1 && skipSpace(sampleEnd) < text.limit();
    }
  }

  private int skipSpace(int from) {
    int at = from;
    while (at < text.limit() && byteAt(at) <= ' ') {
      at++;
    }
    return at;
  }

  private int byteAt(int at) {
    return at < text.limit() ? text.bytes()[at] & 0xff : -1;
  }
}
