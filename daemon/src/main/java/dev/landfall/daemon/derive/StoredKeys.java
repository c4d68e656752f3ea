package dev.landfall.daemon.derive;

import dev.landfall.catalog.merge.OwnColumns;
import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.catalog.scan.StoredFile;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.read.Names;
import dev.landfall.daemon.read.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;

/** Reads the keys that a table holds in some slices, as rows whose other columns are null. */
final class StoredKeys {
  private StoredKeys() {}

  static void read(Step step, Shape shape, Slices slices, Consumer<RowBatch> into) {
    Table table = step.table().table();
    MergeConfig merge = step.config().merge();
    List<String> names = new ArrayList<>();
    merge.key().forEach(key -> names.add(shape.names().get(Names.find(shape.names(), key))));
    int keys = names.size();
    Stream.of(OwnColumns.IS_CURRENT, OwnColumns.IS_DELETED)
        .filter(flag -> table.schema().findField(flag) != null)
        .limit(1)
        .forEach(names::add);
    Boolean retired = names.contains(OwnColumns.IS_DELETED);
    Schema projection = new Schema(names.stream().map(table.schema().asStruct()::field).toList());
    for (StoredFile file : StoredFile.matching(table, slices.storedFilter())) {
      step.table()
          .live()
          .read(
              table,
              file,
              projection,
              (stored, positions) -> {
                RowBatch current =
                    stored.filter(
                        row ->
                            names.size() == keys || !retired.equals(stored.column(keys).get(row)));
                add(slices.within(current, names), names, shape, into);
              });
    }
  }

  private static void add(RowBatch keys, List<String> names, Shape shape, Consumer<RowBatch> into) {
    if (keys.size() == 0) {
      return;
    }
    List<Column> columns =
        shape.fields().stream()
            .map(
                field ->
                    names.contains(field.name())
                        ? keys.column(names.indexOf(field.name()))
                        : Column.repeating(field.type(), null, keys.size()))
            .toList();
    into.accept(RowBatch.of(columns));
  }
}
