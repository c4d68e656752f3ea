package dev.landfall.catalog.cluster;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.Closeable;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.JsonUtil;

/**
 * As much of a table as it takes to read and write its files: schemas, specs, properties and
 * storage, also those of a draft. It has no snapshots, and no way to the catalog.
 */
record TableCopy(String name, String metadata, FileIO io) implements TaskSerializer.Stand {
  private static final List<String> HISTORY =
      List.of(
          "snapshots",
          "current-snapshot-id",
          "refs",
          "snapshot-log",
          "metadata-log",
          "statistics",
          "partition-statistics");

  static TableCopy of(Table table) {
    String whole = TableMetadataParser.toJson(((HasTableOperations) table).operations().current());
    return new TableCopy(
        table.name(),
        JsonUtil.parse(whole, json -> ((ObjectNode) json).remove(HISTORY).toString()),
        table.io());
  }

  @Override
  public Table restore(Consumer<Closeable> opened) {
    opened.accept(io);
    TableMetadata parsed = TableMetadataParser.fromJson(metadata);
    return new BaseTable(
        new StaticTableOperations(
            parsed, io, LocationProviders.locationsFor(parsed.location(), parsed.properties())),
        name,
        report -> {});
  }
}
