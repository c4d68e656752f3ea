package dev.landfall.catalog.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.Seeds;
import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.RowBatch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.types.Types;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.ColumnIndexBuilder;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever a reader skips by the statistics, dictionaries and page indexes holds no wanted row. */
@ExtendWith(Seeds.class)
class PruningTest {
  private static final Map<String, String> SMALL =
      Map.of(
          TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "30000",
          TableProperties.PARQUET_PAGE_ROW_LIMIT, "50",
          TableProperties.PARQUET_DICT_SIZE_BYTES, "600");

  @TempDir Path folder;

  @ParameterizedTest(name = "trial {0}")
  @ValueSource(ints = {1, 2, 3, 4})
  void icebergFindsEveryRowWithAValue(int trial) throws IOException {
    Random random = Seeds.random(trial);
    Table table = TestTables.create(RandomRows.schema(random));
    RowBatch rows = RandomRows.rows(table.schema(), 1200, random);
    DataFile file = TestTables.write(TestTables.open(table, SMALL), rows);
    List<List<Object>> all = TestTables.lists(rows);

    int pruned = 0;
    for (int i = 0; i < table.schema().columns().size(); i++) {
      Types.NestedField field = table.schema().columns().get(i);
      int column = i;
      int row = random.nextInt(rows.size());
      Expression filter = equalTo(field, rows.column(i), row);
      Predicate<List<Object>> wanted =
          cells -> Objects.equals(cells.get(column), all.get(row).get(column));
      List<List<Object>> scanned = TestTables.readStock(table, file, filter);

      assertThat(new InclusiveMetricsEvaluator(table.schema(), filter).eval(file))
          .as("%s: %s", field, filter)
          .isTrue();
      assertThat(scanned.stream().filter(wanted).count())
          .as("%s: %s", field, filter)
          .isEqualTo(all.stream().filter(wanted).count());
      pruned += all.size() - scanned.size();
    }
    assertThat(pruned).isPositive();
  }

  @ParameterizedTest(name = "trial {0}")
  @ValueSource(ints = {1, 2, 3, 4, 5, 6})
  void indexesAndStatisticsAreThoseParquetFindsForTheSamePages(int trial) throws IOException {
    Random random = Seeds.random(trial);
    Schema schema = RandomRows.schema(random);
    try (ParquetFileReader reader =
        open(write(schema, RandomRows.rows(schema, 1500, random)), FilterCompat.NOOP)) {
      assertThat(reader.getRowGroups()).hasSizeGreaterThan(2);
      List<ColumnDescriptor> columns = reader.getFileMetaData().getSchema().getColumns();
      for (BlockMetaData group : reader.getRowGroups()) {
        PageReadStore pages = reader.readNextRowGroup();
        for (int i = 0; i < columns.size(); i++) {
          ColumnReader values =
              new ColumnReaderImpl(
                  columns.get(i),
                  pages.getPageReader(columns.get(i)),
                  new PrimitiveConverter() {},
                  null);
          checkChunk(reader, group.getColumns().get(i), values);
        }
      }
    }
  }

  @Test
  void thePageIndexLeadsToTheOnePageWithTheValue() throws IOException {
    Schema schema = new Schema(Types.NestedField.optional(1, "name", Types.StringType.get()));
    Path file =
        write(
            schema,
            TestTables.batch(
                schema,
                IntStream.range(1000, 2000)
                    .mapToObj(i -> TestTables.row("n" + i))
                    .toArray(Object[][]::new)));
    try (ParquetFileReader reader =
        open(
            file,
            FilterCompat.get(
                FilterApi.eq(FilterApi.binaryColumn("name"), Binary.fromString("n1549"))))) {
      PageReadStore pages = reader.readNextFilteredRowGroup();
      assertThat(pages.getRowCount()).isEqualTo(50);
      assertThat(pages.getRowIndexes().orElseThrow().nextLong()).isEqualTo(500);
    }
  }

  private static void checkChunk(
      ParquetFileReader reader, ColumnChunkMetaData chunk, ColumnReader values) throws IOException {
    if (chunk.getStatistics().isEmpty()) {
      assertThat(chunk.getPrimitiveType().getLogicalTypeAnnotation()).hasToString("UUID");
      assertThat(reader.readColumnIndex(chunk)).isNull();
      return;
    }
    OffsetIndex offsets = reader.readOffsetIndex(chunk);
    ColumnIndexBuilder index = ColumnIndexBuilder.getBuilder(chunk.getPrimitiveType(), 64);
    Statistics<?> whole = Statistics.createStats(chunk.getPrimitiveType());
    for (int page = 0; page < offsets.getPageCount(); page++) {
      Statistics<?> statistics = Statistics.createStats(chunk.getPrimitiveType());
      for (long row = offsets.getFirstRowIndex(page);
          row <= offsets.getLastRowIndex(page, chunk.getValueCount());
          row++) {
        count(values, statistics);
      }
      index.add(statistics);
      whole.mergeStatistics(statistics);
    }
    assertThat(String.valueOf(reader.readColumnIndex(chunk)))
        .isEqualTo(String.valueOf(index.build()));
    Statistics.Builder asRead =
        Statistics.getBuilderForReading(chunk.getPrimitiveType()).withNumNulls(whole.getNumNulls());
    if (whole.hasNonNullValue()) {
      asRead.withMin(whole.getMinBytes()).withMax(whole.getMaxBytes());
    }
    assertThat(chunk.getStatistics().toString()).isEqualTo(asRead.build().toString());
  }

  private static void count(ColumnReader values, Statistics<?> into) {
    if (values.getCurrentDefinitionLevel() < values.getDescriptor().getMaxDefinitionLevel()) {
      into.incrementNumNulls();
    } else {
      switch (into.type().getPrimitiveTypeName()) {
        case BOOLEAN -> into.updateStats(values.getBoolean());
        case INT32 -> into.updateStats(values.getInteger());
        case INT64 -> into.updateStats(values.getLong());
        case FLOAT -> into.updateStats(values.getFloat());
        case DOUBLE -> into.updateStats(values.getDouble());
        default -> into.updateStats(values.getBinary());
      }
    }
    values.consume();
  }

  private static Expression equalTo(Types.NestedField field, Column column, int row) {
    Object value = column.get(row);
    if (value == null) {
      return Expressions.isNull(field.name());
    }
    if (value.equals(Double.NaN) || value.equals(Float.NaN)) {
      return Expressions.isNaN(field.name());
    }
    return switch (field.type().typeId()) {
      case DATE, TIME, TIMESTAMP, TIMESTAMP_NANO ->
          Expressions.equal(field.name(), value.toString());
      default -> Expressions.equal(field.name(), value);
    };
  }

  private Path write(Schema schema, RowBatch rows) {
    Path file = folder.resolve("rows.parquet");
    TestTables.write(
        DataFileWriter.open(
            org.apache.iceberg.Files.localOutput(file.toFile()),
            schema,
            PartitionSpec.unpartitioned(),
            null,
            SMALL),
        rows);
    return file;
  }

  private static ParquetFileReader open(Path file, FilterCompat.Filter filter) throws IOException {
    return ParquetFileReader.open(
        new LocalInputFile(file),
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .withRecordFilter(filter)
            .usePageChecksumVerification()
            .build());
  }
}
