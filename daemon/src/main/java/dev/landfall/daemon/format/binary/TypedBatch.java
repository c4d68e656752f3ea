package dev.landfall.daemon.format.binary;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.daemon.format.RawBatch;
import dev.landfall.daemon.format.RawColumn;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** Records of a binary file. Their JSON text is made only when asked for, as for a reject. */
record TypedBatch(
    List<String> names,
    RowBatch rows,
    long firstLine,
    Map<Integer, String> defects,
    @Nullable String avroSchema)
    implements RawBatch {
  private static final JsonFactory JSON = new JsonFactory();

  @Override
  public int size() {
    return rows.size();
  }

  @Override
  public RawColumn column(int position) {
    return new RawColumn.Typed(rows.column(position));
  }

  @Override
  public long line(int row) {
    return firstLine + row;
  }

  @Override
  public @Nullable String defect(int row) {
    return defects.isEmpty() ? null : defects.get(row);
  }

  @Override
  public String raw(int row) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = JSON.createGenerator(text)) {
      json.writeStartObject();
      for (int i = 0; i < names.size(); i++) {
        json.writeFieldName(names.get(i));
        write(json, rows.column(i).get(row));
      }
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static void write(JsonGenerator json, @Nullable Object value) throws IOException {
    if (value instanceof Record record) {
      json.writeStartObject();
      for (int i = 0; i < record.size(); i++) {
        json.writeFieldName(record.struct().fields().get(i).name());
        write(json, record.get(i));
      }
      json.writeEndObject();
    } else if (value instanceof Map<?, ?> map) {
      json.writeStartObject();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        json.writeFieldName(text(entry.getKey()));
        write(json, entry.getValue());
      }
      json.writeEndObject();
    } else if (value instanceof List<?> list) {
      json.writeStartArray();
      for (Object element : list) {
        write(json, element);
      }
      json.writeEndArray();
    } else if (value == null || value instanceof Number || value instanceof Boolean) {
      json.writeObject(value);
    } else {
      json.writeString(text(value));
    }
  }

  private static String text(Object value) {
    Object plain = value instanceof ByteBuffer buffer ? ByteBuffers.toByteArray(buffer) : value;
    return plain instanceof byte[] bytes
        ? Base64.getEncoder().encodeToString(bytes)
        : plain.toString();
  }
}
