package dev.landfall.daemon.format.binary;

import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.daemon.format.BadFileException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.types.Types;
import org.apache.orc.BinaryColumnStatistics;
import org.apache.orc.ColumnStatistics;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.StringColumnStatistics;
import org.apache.orc.StripeInformation;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;

/**
 * Reads an ORC file, holding one stripe. Data that is not a struct is one column, {@code value}.
 */
final class OrcDecoder implements Decoder {
  private static final List<String> HIVE_TRANSACTION =
      List.of("operation", "originalTransaction", "bucket", "rowId", "currentTransaction", "row");

  private final LimitChecker audit;
  private final List<Types.NestedField> fields = new ArrayList<>();
  private final List<OrcNode> nodes = new ArrayList<>();
  private final Reader reader;
  private final OrcStripes records;
  private final VectorizedRowBatch batch;
  private int next;

  OrcDecoder(RangeReader file, LimitChecker audit) throws IOException {
    this.audit = audit;
    file.expect(0, file.size());
    OrcFileSystem bytes = new OrcFileSystem(file);
    reader =
        OrcFile.createReader(
            OrcFileSystem.PATH,
            OrcFile.readerOptions(new Configuration(false))
                .filesystem(bytes)
                .maxLength(file.size()));
    refuseUnreadable(reader);
    TypeDescription schema = reader.getSchema();
    boolean struct = schema.getCategory() == TypeDescription.Category.STRUCT;
    List<String> names = struct ? schema.getFieldNames() : List.of("value");
    FieldPosition root = FieldPosition.root(audit);
    for (int i = 0; i < names.size(); i++) {
      OrcNode node =
          OrcNodes.of(struct ? schema.getChildren().get(i) : schema, root.child(names.get(i)));
      nodes.add(node);
      fields.add(root.field(names.get(i), node.type()));
    }
    batch = schema.createRowBatch(rowsAtOnce(reader));
    records = new OrcStripes(reader, bytes);
  }

  private static void refuseUnreadable(Reader reader) {
    if (reader.getColumnEncryptionKeys().length > 0) {
      // Without the keys the library would give masked values.
      throw new BadFileException("the ORC file has encrypted columns; send it without encryption");
    }
    TypeDescription schema = reader.getSchema();
    if (schema.getCategory() == TypeDescription.Category.STRUCT
        && schema.getFieldNames().equals(HIVE_TRANSACTION)) {
      throw new BadFileException(
          "the file holds events of a transactional Hive table, not its rows; export the table");
    }
    for (StripeInformation stripe : reader.getStripes()) {
      LimitChecker.limitHeld(stripe.getLength(), "a stripe", "write it with smaller stripes");
    }
  }

  /** The library fills a batch whatever its rows weigh, so go by their average. */
  private static int rowsAtOnce(Reader reader) {
    long bytes = 0;
    for (ColumnStatistics column : reader.getStatistics()) {
      bytes += Long.BYTES * column.getNumberOfValues();
      if (column instanceof StringColumnStatistics text) {
        bytes += text.getSum();
      } else if (column instanceof BinaryColumnStatistics binary) {
        bytes += binary.getSum();
      }
    }
    long columns = reader.getSchema().getMaximumId() + 1L;
    long perRow = Math.max(Long.BYTES * columns, bytes / Math.max(1, reader.getNumberOfRows()));
    return (int)
        Math.max(1, Math.min(VectorizedRowBatch.DEFAULT_SIZE, RowBatch.TARGET_BYTES / perRow));
  }

  @Override
  public List<Types.NestedField> fields() {
    return fields;
  }

  @Override
  public int read(List<Column> columns, int maxRows) throws IOException {
    int row = 0;
    for (long bytes = 0;
        row < maxRows && bytes < RowBatch.TARGET_BYTES && hasRow();
        row++, next++) {
      bytes = 0;
      for (int i = 0; i < nodes.size(); i++) {
        audit.startCell(row);
        nodes.get(i).append(batch.cols[i], next, columns.get(i));
        bytes += columns.get(i).bytes();
      }
    }
    if (row == 0 && audit.rowsBefore() != reader.getNumberOfRows()) {
      throw new IOException("its footer counts " + reader.getNumberOfRows() + " rows");
    }
    return row;
  }

  private boolean hasRow() throws IOException {
    if (next < batch.size) {
      return true;
    }
    next = 0;
    return records.next(batch);
  }

  @Override
  public void close() throws IOException {
    try (reader) {
      records.close();
    }
  }
}
