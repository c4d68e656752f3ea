package dev.landfall.daemon.format.delimited;

import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.format.Limits;
import dev.landfall.daemon.format.grid.Grid;
import dev.landfall.daemon.format.text.TextWindow;
import dev.landfall.daemon.format.text.Words;
import org.jspecify.annotations.Nullable;

/** Reads any one field: with quotes, escapes, spaces around it or a delimiter of several bytes. */
final class FieldScanner {
  private static final String STRAY_QUOTE =
      "text follows a closing quote; double the quotes inside a quoted field, or set format.escape"
          + " or format.quote";

  private static final byte QUOTED_TEXT = Cells.TEXT | Cells.QUOTED;

  private final TextWindow text;
  private final Dialect dialect;
  private final Grid grid;
  private final long quotes;
  private int lineEnds;
  private @Nullable String defect;

  FieldScanner(TextWindow text, Dialect dialect, Grid grid) {
    this.text = text;
    this.dialect = dialect;
    this.grid = grid;
    this.quotes = dialect.quote.length == 0 ? 0 : Words.pattern(dialect.quote[0]);
  }

  void startRecord() {
    lineEnds = 0;
    defect = null;
  }

  /** Those inside the record's fields so far. */
  int lineEnds() {
    return lineEnds;
  }

  @Nullable String defect() {
    return defect;
  }

  /** Adds the field, and gives the position of the delimiter, line end or limit after it. */
  int read(int from) {
    byte[] bytes = text.bytes();
    int start = dialect.trims() ? dialect.skipSpaces(bytes, from) : from;
    return Dialect.isAt(dialect.quote, bytes, start)
        ? readQuoted(bytes, start + dialect.quote.length)
        : readUnquoted(bytes, start);
  }

  private int readUnquoted(byte[] bytes, int start) {
    boolean escaped = false;
    int at = start;
    while (!dialect.endsField(bytes, at)) {
      int length = dialect.escapedLength(bytes, at, text.limit());
      escaped |= length > 0;
      at += length > 0 ? dialect.escape.length + length : 1;
    }
    int end = at;
    while (dialect.trims() && end > start && Dialect.isSpace(bytes[end - 1])) {
      end--;
    }
    if (escaped) {
      lineEnds += text.countLineEnds(start, at);
      addUnescaped(bytes, start, end, false);
    } else {
      grid.add(start, end, start == end ? Cells.NULL : Cells.TEXT);
    }
    return at;
  }

  private int readQuoted(byte[] bytes, int start) {
    int quoteLength = dialect.quote.length;
    boolean escaped = false;
    boolean multiline = false;
    int at = start;
    while (true) {
      at = dialect.escape.length == 0 ? Words.findOrControl(bytes, at, quotes) : at;
      if (at >= text.limit()) {
        return unclosed(start);
      }
      int length = dialect.escapedLength(bytes, at, text.limit());
      if (length > 0) {
        escaped = true;
        at += dialect.escape.length + length;
        multiline |= TextWindow.isLineEnd(bytes[at - 1]);
      } else if (!Dialect.isAt(dialect.quote, bytes, at)) {
        multiline |= TextWindow.isLineEnd(bytes[at]);
        at++;
      } else if (Dialect.isAt(dialect.quote, bytes, at + quoteLength)) {
        escaped = true;
        at += 2 * quoteLength;
      } else {
        return close(bytes, start, at, escaped, multiline);
      }
    }
  }

  private int close(byte[] bytes, int start, int end, boolean escaped, boolean multiline) {
    int next = dialect.skipSpaces(bytes, end + dialect.quote.length);
    if (!dialect.endsField(bytes, next)) {
      return strayQuote(bytes, next, multiline);
    }
    if (multiline) {
      lineEnds += text.countLineEnds(start, end);
    }
    if (escaped) {
      addUnescaped(bytes, start, end, true);
    } else {
      grid.add(start, end, QUOTED_TEXT);
    }
    return next;
  }

  private int strayQuote(byte[] bytes, int from, boolean multiline) {
    int at = from;
    while (!dialect.endsField(bytes, at)) {
      at++;
    }
    // The quote was "closed" by one that opens a later field, and has swallowed the rows between.
    if (multiline && text.isSettled(at)) {
      throw neverClosed();
    }
    defect = STRAY_QUOTE;
    grid.add(0, 0, Cells.ABSENT);
    return at;
  }

  private int unclosed(int start) {
    if (text.ended()) {
      throw neverClosed();
    }
    if (text.limit() - start > Limits.FIELD_BYTES + dialect.quote.length) {
      throw new BadFileException(
          "line "
              + (text.line() + lineEnds)
              + ": a quoted field is longer than the limit of 16 MB; look for an unclosed quote");
    }
    grid.add(0, 0, Cells.ABSENT);
    return text.limit();
  }

  private BadFileException neverClosed() {
    return new BadFileException(
        "line "
            + (text.line() + lineEnds)
            + ": unclosed quote; the file may be cut off. Close the quote, or set format.quote to"
            + " \"\" if quotes are plain text here");
  }

  /** The record's own bytes must stay as they are, since a reject shows them. */
  private void addUnescaped(byte[] bytes, int start, int end, boolean quoted) {
    int first = text.allocateSpare(end - start);
    byte[] target = text.bytes();
    int out = first;
    int at = start;
    while (at < end) {
      int length = dialect.escapedLength(bytes, at, end);
      if (length > 0) {
        at += dialect.escape.length;
      } else if (quoted && Dialect.isAt(dialect.quote, bytes, at)) {
        length = dialect.quote.length;
        at += length;
      }
      do {
        target[out++] = bytes[at++];
      } while (--length > 0);
    }
    grid.add(first, out, quoted ? QUOTED_TEXT : Cells.TEXT);
  }
}
