package dev.landfall.daemon.format.binary;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.RowBatch;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Reads an Avro container file. Data that is not a record is one column, named {@code value}. */
final class AvroDecoder implements Decoder {
  private final LimitChecker audit;
  private final AvroBlocks blocks;
  private final List<Types.NestedField> fields = new ArrayList<>();
  private final List<AvroNode> nodes = new ArrayList<>();

  /** The branch that holds the record, where the top level is a record or null; else -1. */
  private final int recordBranch;

  private BinaryDecoder in =
      DecoderFactory.get().binaryDecoder(InputStream.nullInputStream(), null);
  private long rowsLeft;

  AvroDecoder(RangeReader file, LimitChecker audit) throws IOException {
    this.audit = audit;
    blocks = new AvroBlocks(file);
    Schema schema = parse(blocks.metadata().get(DataFileConstants.SCHEMA));
    recordBranch = recordBranch(schema);
    Schema top = recordBranch < 0 ? schema : schema.getTypes().get(recordBranch);
    AvroSchema readers = new AvroSchema(new SparkCalendar(blocks.metadata()));
    if (top.getType() == Schema.Type.RECORD) {
      top.getFields().forEach(field -> addColumn(readers, field.name(), field.schema()));
    } else {
      addColumn(readers, "value", top);
    }
  }

  /** Names and defaults play no part in decoding, and many writers are lax about them. */
  private static Schema parse(@Nullable String json) {
    return new Schema.Parser(NameValidator.NO_VALIDATION)
        .setValidateDefaults(false)
        .parse(requireNonNull(json, "its header has no schema"));
  }

  private static int recordBranch(Schema schema) {
    if (!schema.isUnion() || schema.getTypes().size() != 2 || !schema.isNullable()) {
      return -1;
    }
    return schema.getTypes().stream().map(Schema::getType).toList().indexOf(Schema.Type.RECORD);
  }

  private void addColumn(AvroSchema readers, String name, Schema schema) {
    FieldPosition root = FieldPosition.root(audit);
    AvroNode node = readers.node(schema, root.child(name));
    nodes.add(node);
    fields.add(root.field(name, node.type()));
  }

  @Override
  public @Nullable String avroSchema() {
    return blocks.metadata().get(DataFileConstants.SCHEMA);
  }

  @Override
  public List<Types.NestedField> fields() {
    return fields;
  }

  @Override
  public int read(List<Column> columns, int maxRows) throws IOException {
    int row = 0;
    for (long bytes = 0; row < maxRows && bytes < RowBatch.TARGET_BYTES && hasRow(); row++) {
      bytes = readRow(columns, row);
      rowsLeft--;
    }
    return row;
  }

  /** Gives the size of the columns so far. */
  private long readRow(List<Column> columns, int row) throws IOException {
    boolean present = recordBranch < 0 || Objects.checkIndex(in.readIndex(), 2) == recordBranch;
    long bytes = 0;
    for (int i = 0; i < nodes.size(); i++) {
      Column column = columns.get(i);
      audit.startCell(row);
      if (present) {
        nodes.get(i).append(in, column);
      } else {
        column.addNull();
      }
      bytes += column.bytes();
    }
    return bytes;
  }

  private boolean hasRow() throws IOException {
    while (rowsLeft == 0) {
      if (!in.isEnd()) {
        throw new IOException("a block has more data than records");
      }
      if (!blocks.hasNext()) {
        return false;
      }
      rowsLeft = blocks.next();
      in = DecoderFactory.get().binaryDecoder(blocks.block(), in);
    }
    return true;
  }

  @Override
  public void close() throws IOException {
    blocks.close();
  }
}
