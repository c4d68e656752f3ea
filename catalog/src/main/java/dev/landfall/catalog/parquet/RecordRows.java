package dev.landfall.catalog.parquet;

import dev.landfall.catalog.parquet.DataFileReader.Receiver;
import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.RowBatch;
import java.io.IOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericDataUtil;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.CloseableIterator;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** Reads a file of any format through Iceberg's own reader, a record at a time. */
final class RecordRows {
  private RecordRows() {}

  static void read(InputFile input, FileFormat format, ReadRequest request, Receiver receiver)
      throws IOException {
    try (CloseableIterable<Record> records = open(input, format, request);
        CloseableIterator<Record> rest = records.iterator()) {
      long position = 0;
      while (request.nextWanted(position) != Long.MAX_VALUE && rest.hasNext()) {
        RowBatch rows = nextBatch(rest, request.fields());
        if (request.nextWanted(position) < position + rows.size()) {
          receiver.accept(rows, position);
        }
        position += rows.size();
      }
    }
  }

  private static CloseableIterable<Record> open(
      InputFile input, FileFormat format, ReadRequest request) throws IOException {
    Schema projection = new Schema(request.fields());
    Map<Integer, Object> constants = new HashMap<>(request.constants());
    for (Types.NestedField field : TypeUtil.indexById(projection.asStruct()).values()) {
      if (format == FileFormat.ORC
          && field.initialDefault() != null
          && orcLacks(input, TypeUtil.select(projection, Set.of(field.fieldId())), request)) {
        constants.putIfAbsent(
            field.fieldId(),
            GenericDataUtil.internalToGeneric(field.type(), field.initialDefault()));
      }
    }
    return reader(input, format, request).project(projection).idToConstant(constants).build();
  }

  /** Iceberg's ORC reader refuses to supply a default, and has no other way to say it needs one. */
  private static boolean orcLacks(InputFile input, Schema field, ReadRequest request)
      throws IOException {
    try (CloseableIterable<Record> records =
        reader(input, FileFormat.ORC, request).project(field).build()) {
      records.iterator().close();
      return false;
    } catch (UnsupportedOperationException e) {
      if (String.valueOf(e.getMessage()).contains("default value")) {
        return true;
      }
      throw e;
    }
  }

  private static ReadBuilder<Record, Object> reader(
      InputFile input, FileFormat format, ReadRequest request) {
    ReadBuilder<Record, Object> reader =
        FormatModelRegistry.readBuilder(format, Record.class, input);
    return request.mapping() == null ? reader : reader.withNameMapping(request.mapping());
  }

  private static RowBatch nextBatch(Iterator<Record> rest, List<Types.NestedField> fields) {
    List<Column> columns = RowBatch.emptyColumns(fields, 64);
    int size = 0;
    long bytes = 0;
    for (; size < RowBatch.TARGET_ROWS && bytes < RowBatch.TARGET_BYTES && rest.hasNext(); size++) {
      Record record = rest.next();
      bytes = 0;
      for (int i = 0; i < columns.size(); i++) {
        columns.get(i).add(record.get(i));
        bytes += columns.get(i).bytes();
      }
    }
    return new RowBatch(columns, size);
  }
}
