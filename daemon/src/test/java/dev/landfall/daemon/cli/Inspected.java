package dev.landfall.daemon.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.landfall.catalog.scan.StoredFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;

/** Changes a table as another engine would, with Iceberg's own reader and writer. */
final class Inspected {
  private Inspected() {}

  static String values(JsonNode row, String... columns) {
    return Arrays.stream(columns)
        .map(column -> row.get(column).asText())
        .collect(Collectors.joining(","));
  }

  /** Appends an edited copy of the first row. */
  static void append(Table table, Consumer<Record> edit) {
    Record row = records(table).get(0);
    edit.accept(row);
    table.newAppend().appendFile(write(table, List.of(row))).commit();
  }

  static void rewriteEveryFile(Table table) {
    RewriteFiles rewrite =
        table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
    StoredFile.all(table).forEach(file -> rewrite.deleteFile(file.data()));
    records(table).stream()
        .collect(Collectors.groupingBy(row -> partition(table, row).toString()))
        .values()
        .forEach(rows -> rewrite.addFile(write(table, rows)));
    rewrite.commit();
  }

  private static PartitionKey partition(Table table, Record row) {
    PartitionKey key = new PartitionKey(table.spec(), table.schema());
    key.partition(row);
    return key;
  }

  private static List<Record> records(Table table) {
    List<Record> rows = new ArrayList<>();
    try (CloseableIterable<Record> stored = IcebergGenerics.read(table).build()) {
      for (Record row : stored) {
        Record copy = GenericRecord.create(table.schema());
        table
            .schema()
            .columns()
            .forEach(field -> copy.setField(field.name(), row.getField(field.name())));
        rows.add(copy);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  private static DataFile write(Table table, List<Record> rows) {
    String location = table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet");
    try {
      DataWriter<Record> writer =
          Parquet.writeData(table.io().newOutputFile(location))
              .forTable(table)
              .withPartition(partition(table, rows.get(0)))
              .createWriterFunc(GenericParquetWriter::create)
              .build();
      try (writer) {
        rows.forEach(writer::write);
      }
      return writer.toDataFile();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
