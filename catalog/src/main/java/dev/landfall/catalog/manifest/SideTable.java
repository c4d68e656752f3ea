package dev.landfall.catalog.manifest;

import dev.landfall.catalog.commit.Committer;
import dev.landfall.catalog.commit.Cursor;
import dev.landfall.catalog.commit.Draft;
import dev.landfall.catalog.commit.NewTable;
import dev.landfall.catalog.error.IntegrityException;
import dev.landfall.catalog.error.OutageException;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.catalog.scan.LiveRows;
import dev.landfall.catalog.scan.StoredFile;
import dev.landfall.catalog.work.Workshop;
import dev.landfall.catalog.write.PartitionedRows;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** One of the Iceberg tables that stand beside a user's table. */
public final class SideTable {
  private static final int MOST_CONFLICTS = 20;

  private final Catalog catalog;
  private final Workshop workshop;
  private final TableIdentifier name;
  private final String ending;
  private final Schema schema;
  private @Nullable Table table;

  SideTable(
      Catalog catalog, Workshop workshop, TableIdentifier main, String ending, Schema schema) {
    this.catalog = catalog;
    this.workshop = workshop;
    this.name = TableIdentifier.of(main.namespace(), main.name() + "__" + ending);
    this.ending = ending;
    this.schema = schema;
  }

  public TableIdentifier name() {
    return name;
  }

  /**
   * The table as it is now; null if the cursor has never used it. One that is gone or is another is
   * an error, never empty.
   */
  public @Nullable Table open(Cursor cursor) {
    String uuid = cursor.sideTables().get(ending);
    if (uuid == null) {
      return null;
    }
    Table found = load();
    if (found == null || !found.uuid().toString().equals(uuid)) {
      throw new IntegrityException(
          name
              + (found == null ? " is missing" : " has been replaced by another table")
              + ", so Landfall cannot tell what is loaded. Register it again from its last metadata file (its UUID is "
              + uuid
              + "), or drop the main table too and load anew.");
    }
    return found;
  }

  /** The table, made if need be, for rows of a batch that builds on this cursor. */
  Table openToWrite(Cursor cursor) {
    Table found = cursor.sideTables().containsKey(ending) ? open(cursor) : load();
    if (found == null) {
      found = NewTable.create(catalog, name, schema, 2, Map.of());
      table = found;
    }
    return found;
  }

  /**
   * A place to gather rows for {@link #append}. Columns beyond the table's own are for choosing
   * among them.
   */
  PartitionedRows gather(Types.NestedField... more) {
    return new PartitionedRows(
        workshop,
        PartitionSpec.unpartitioned(),
        Stream.concat(schema.columns().stream(), Arrays.stream(more)).toList());
  }

  /** Writes and commits rows, and notes the table's UUID for the next cursor. */
  void append(Cursor cursor, Map<String, String> uuids, Function<Table, List<DataFile>> write) {
    Table target = openToWrite(cursor);
    if (!target.schema().asStruct().equals(schema.asStruct())
        || target.spec().isPartitioned()
        || org.apache.iceberg.TableUtil.formatVersion(target) != 2) {
      throw new IntegrityException(
          name
              + " does not have the columns, partitions and format that Landfall gives it. Undo the change to it; if it is a table of your own, rename it.");
    }
    List<DataFile> files = write.apply(target);
    for (int conflicts = 0;
        !Committer.commit(new Draft(target), draft -> appending(draft, files));
        conflicts++) {
      if (conflicts == MOST_CONFLICTS) {
        throw new OutageException("other writers keep changing " + name + "; try again later.");
      }
    }
    uuids.put(ending, target.uuid().toString());
  }

  /** Reads the live rows of the files that may match the filter. */
  void read(Table from, Expression filter, Schema projection, Consumer<RowBatch> receiver) {
    LiveRows live = new LiveRows();
    for (StoredFile file : StoredFile.matching(from, filter)) {
      live.read(from, file, projection, (rows, positions) -> receiver.accept(rows));
    }
  }

  private static AppendFiles appending(Table table, List<DataFile> files) {
    AppendFiles append = table.newAppend();
    files.forEach(append::appendFile);
    return append;
  }

  private @Nullable Table load() {
    table = NewTable.refreshOrLoad(catalog, name, table);
    return table;
  }
}
