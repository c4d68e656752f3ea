package dev.landfall.daemon.format.detect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.daemon.config.FormatConfig;
import dev.landfall.daemon.config.FormatConfig.Kind;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.NotDataException;
import dev.landfall.daemon.format.RawReader;
import dev.landfall.daemon.format.ReadHints;
import dev.landfall.daemon.format.delimited.DelimitedRows;
import dev.landfall.daemon.format.json.JsonLayout;
import dev.landfall.daemon.format.json.JsonReader;
import dev.landfall.daemon.format.table.TableReader;
import dev.landfall.daemon.format.text.EncodingMark;
import dev.landfall.daemon.format.text.TextWindow;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Objects;

/** Finds the reader for bytes that have no signature: JSON, delimited text, or none. */
record TextDetection(FileName name, ReadHints hints) {
  RawReader open(InputStream in, byte[] head, long size) throws IOException {
    FormatConfig format = hints.format();
    Kind expected = format.type() != null ? format.type() : name.kind();
    if (expected != null && expected != Kind.CSV && expected != Kind.JSON) {
      String wanted = expected.name().toLowerCase(Locale.ROOT);
      throw unreadable(
          Objects.requireNonNullElse(
              Signature.foreign(head), "not " + wanted + " by its first bytes"));
    }
    TextWindow text = decode(in, head, size, expected != null);
    if (expected == Kind.JSON || (format.type() == null && new JsonLayout(text).isJson())) {
      return new JsonReader(text, hints, name.saysLines());
    }
    boolean described = format.delimiter() != null || !format.names().isEmpty();
    if (expected == null
        && !(described || (name.extension().isEmpty() && DelimitedRows.isTable(text, format)))) {
      throw name.unknown();
    }
    return TableReader.open(new DelimitedRows(text, format, name.delimiter()), hints);
  }

  private TextWindow decode(InputStream in, byte[] head, long size, boolean expected)
      throws IOException {
    EncodingMark mark = EncodingMark.of(head);
    Charset charset = hints.format().encoding();
    // A byte order mark is the file's own word, and goes before a setting made for a whole source.
    if (mark != null && (mark.length() > 0 || charset == null || charset.name().equals("UTF-16"))) {
      in.skipNBytes(mark.length());
      charset = mark.charset();
    }
    if (charset == null || charset.equals(UTF_8)) {
      String foreign = Signature.foreign(head);
      if (foreign != null && !hasControlDelimiter()) {
        throw unreadable(foreign);
      }
    }
    try {
      return new TextWindow(in, charset, size, RowBatch.TARGET_BYTES);
    } catch (BadFileException e) {
      throw !expected && !name.promisesData() ? name.unknown() : e;
    }
  }

  private boolean hasControlDelimiter() {
    String delimiter = hints.format().delimiter();
    return delimiter != null && delimiter.charAt(0) < ' ' && delimiter.charAt(0) != '\t';
  }

  private RuntimeException unreadable(String what) {
    return name.promisesData() || hints.format().type() != null
        ? new BadFileException("the content is " + what + ". Check how the file was made")
        : new NotDataException("no known format: " + what);
  }
}
