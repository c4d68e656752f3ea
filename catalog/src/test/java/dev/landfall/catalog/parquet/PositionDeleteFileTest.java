package dev.landfall.catalog.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.catalog.rows.RowBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

class PositionDeleteFileTest {
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "region", Types.StringType.get()));

  @Test
  void icebergAppliesTheDeletesToTheOneDataFile() throws IOException {
    Table table =
        TestTables.create(
            SCHEMA,
            PartitionSpec.builderFor(SCHEMA).identity("region").build(),
            Map.of(TableProperties.DEFAULT_WRITE_METRICS_MODE, "none"));
    DataFile target = append(table, 50_000);
    append(table, 3);
    RoaringBitmap positions = RoaringBitmap.bitmapOfRange(1, 49_999);

    DeleteFile deletes =
        PositionDeleteFile.write(
            TestTables.newFile(table), target, table.spec(), positions, table.properties());
    table.newRowDelta().addDeletes(deletes).commit();

    assertThat(deletes.referencedDataFile()).isEqualTo(target.location());
    int path = MetadataColumns.DELETE_FILE_PATH.fieldId();
    assertThat(List.of(deletes.lowerBounds().get(path), deletes.upperBounds().get(path)))
        .containsOnly(UTF_8.encode(target.location()));
    assertThat(PositionDeleteFile.read(table.io(), deletes, target.location()))
        .isEqualTo(positions);
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).build()) {
      assertThat(rows)
          .extracting(row -> row.get(0))
          .containsExactlyInAnyOrder(0L, 49_999L, 0L, 1L, 2L);
    }
    List<Object> read = new ArrayList<>();
    DataFileReader.read(
        table,
        target,
        table.schema(),
        RoaringBitmap.bitmapOf(49_999),
        (rows, first) ->
            rows.columns().forEach(column -> read.add(column.get(49_999 - (int) first))));
    assertThat(read).containsExactly(49_999L, "north");
  }

  @Test
  void picksOneDataFileOutOfAnotherEnginesDeletes() throws IOException {
    Table table = TestTables.create(SCHEMA, PartitionSpec.unpartitioned(), Map.of());
    PositionDeleteWriter<Record> writer =
        Parquet.writeDeletes(TestTables.newFile(table))
            .withSpec(table.spec())
            .set(TableProperties.DELETE_PARQUET_ROW_GROUP_SIZE_BYTES, "2000")
            .buildPositionWriter();
    try (writer) {
      for (int file = 0; file < 5; file++) {
        for (int row = 0; row < 700; row++) {
          writer.write(PositionDelete.<Record>create().set("data/" + file, file * 100L + row));
        }
      }
    }
    for (int file = 0; file < 5; file++) {
      assertThat(PositionDeleteFile.read(table.io(), writer.toDeleteFile(), "data/" + file))
          .isEqualTo(RoaringBitmap.bitmapOfRange(file * 100L, file * 100L + 700));
    }
    assertThat(PositionDeleteFile.read(table.io(), writer.toDeleteFile(), "data/20")).isEmpty();
  }

  private static DataFile append(Table table, int rows) {
    LongColumn ids = new LongColumn(Types.LongType.get(), rows);
    LongStream.range(0, rows).forEach(ids::addLong);
    PartitionData partition = new PartitionData(table.spec().partitionType());
    partition.set(0, "north");
    try (DataFileWriter writer =
        DataFileWriter.open(
            TestTables.newFile(table),
            table.schema(),
            table.spec(),
            partition,
            table.properties())) {
      writer.write(
          RowBatch.of(List.of(ids, Column.repeating(Types.StringType.get(), "north", rows))));
      DataFile file = writer.finish();
      table.newAppend().appendFile(file).commit();
      return file;
    }
  }
}
