package dev.landfall.catalog.parquet;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.NestedColumn;
import dev.landfall.catalog.rows.RowBatch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Types;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Writes flat rows by encoding whole pages from their columns' arrays. Page headers, indexes and
 * the footer are parquet-java's, and the metrics are Iceberg's reading of that footer.
 */
final class PageFileWriter implements DataFileWriter {
  private final OutputFile file;
  private final Schema schema;
  private final MessageType parquetSchema;
  private final WriteSettings settings;
  private final DataFiles.Builder description;
  private final List<ColumnMetrics> tallies;
  private @Nullable RowGroupWriter group;
  private @Nullable ParquetOutput output;
  private @Nullable ParquetFileWriter writer;
  private long rowCount;

  /** Off once ended, and during each step, so that a file that lost rows cannot be finished. */
  private boolean usable = true;

  PageFileWriter(
      OutputFile file,
      Schema schema,
      PartitionSpec spec,
      @Nullable StructLike partition,
      WriteSettings settings) {
    this.file = file;
    this.schema = schema;
    this.settings = settings;
    parquetSchema = ParquetSchemaUtil.convert(schema, "table");
    tallies = schema.columns().stream().map(ColumnMetrics::of).toList();
    description = DataFiles.builder(spec).withFormat(FileFormat.PARQUET).withPath(file.location());
    if (spec.isPartitioned()) {
      description.withPartition(
          requireNonNull(partition, "a partitioned file needs its partition"));
    }
  }

  /** Whether every column is of a primitive type that {@link Column} holds. */
  static boolean suits(Schema schema) {
    return schema.columns().stream()
        .allMatch(field -> !(Column.of(field.type(), 0) instanceof NestedColumn));
  }

  @Override
  public void write(RowBatch rows) {
    RowBatch batch = SchemaCheck.conform(rows, schema.columns());
    beginStep();
    try {
      int row = 0;
      while (row < batch.size()) {
        if (group == null) {
          group = new RowGroupWriter(schema.columns(), parquetSchema, settings, tallies);
        }
        row = group.write(batch, row);
        if (group.isFull()) {
          flush();
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + file.location(), e);
    }
    rowCount += batch.size();
    usable = true;
  }

  @Override
  public long length() {
    return (output == null ? 0 : output.getPos()) + (group == null ? 0 : group.estimatedLength());
  }

  @Override
  public DataFile finish() {
    beginStep();
    try {
      ParquetFileWriter ended = flush();
      ended.end(Map.of("iceberg.schema", SchemaParser.toJson(schema)));
      return description
          .withFileSizeInBytes(length())
          .withMetrics(metrics(ended.getFooter()))
          .withSplitOffsets(ParquetUtil.getSplitOffsets(ended.getFooter()))
          .build();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot write " + file.location(), e);
    }
  }

  @Override
  public void close() {
    usable = false;
    group = null;
    writer = null;
    try {
      if (output != null) {
        output.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot close " + file.location(), e);
    }
  }

  private void beginStep() {
    if (!usable) {
      throw new IllegalStateException(file.location() + " has ended or failed");
    }
    usable = false;
  }

  /** The file is created only now, so that many small ones in progress hold no connections. */
  private ParquetFileWriter flush() throws IOException {
    if (writer == null) {
      output = new ParquetOutput(file);
      writer =
          new ParquetFileWriter(
              output,
              parquetSchema,
              ParquetFileWriter.Mode.CREATE,
              settings.rowGroupBytes,
              0,
              ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH,
              ParquetProperties.DEFAULT_STATISTICS_TRUNCATE_LENGTH,
              true);
      writer.start();
    }
    if (group != null) {
      group.flushTo(writer);
      group = null;
    }
    return writer;
  }

  private Metrics metrics(ParquetMetadata footer) {
    return ParquetUtil.footerMetrics(
        footer, tallies.stream().flatMap(tally -> tally.metrics(rowCount)), metricsConfig());
  }

  /** The footer knows a column such as "unit price" by an escaped name, so its mode must too. */
  private MetricsConfig metricsConfig() {
    String prefix = TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX;
    Map<String, String> properties = new HashMap<>(settings.properties());
    properties.keySet().removeIf(name -> name.startsWith(prefix));
    List<Types.NestedField> escaped = new ArrayList<>();
    for (Types.NestedField field : schema.columns()) {
      String name = AvroSchemaUtil.makeCompatibleName(field.name());
      escaped.add(Types.NestedField.from(field).withName(name).build());
      String mode = settings.properties().get(prefix + field.name());
      if (mode != null) {
        properties.put(prefix + name, mode);
      }
    }
    return MetricsConfig.from(properties, new Schema(escaped), SortOrder.unsorted());
  }
}
