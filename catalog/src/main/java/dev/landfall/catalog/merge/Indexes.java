package dev.landfall.catalog.merge;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.index.IndexView;
import dev.landfall.catalog.index.KeyIndex;
import dev.landfall.catalog.index.Sorter;
import dev.landfall.catalog.manifest.TextMaps;
import dev.landfall.catalog.manifest.Tombstones;
import dev.landfall.catalog.parquet.DataFileReader;
import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.catalog.rows.ValueText;
import dev.landfall.catalog.scan.StoredFile;
import dev.landfall.catalog.work.Workshop;
import dev.landfall.catalog.write.WriteListener;
import java.io.Closeable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * The key indexes of one table, of its rows and of its tombstones, and what goes into their
 * entries.
 */
public final class Indexes implements Closeable {
  /** In the low half of a rank, beside the row's position. */
  static final long RETIRED = 1L << 31;

  private final Workshop workshop;
  private @Nullable Open open;

  private record Open(Path folder, KeyIndex rows, KeyIndex tombstones) {}

  public Indexes(Workshop workshop) {
    this.workshop = workshop;
  }

  /** Indexes files while they are written. Closing it without {@link #publish} leaves no trace. */
  public static final class Feed implements WriteListener, Closeable {
    private final KeyIndex.Builder builder;
    private final Indexer indexer;

    private Feed(KeyIndex.Builder builder, Indexer indexer) {
      this.builder = builder;
      this.indexer = indexer;
    }

    @Override
    public void written(String location, long firstPosition, RowBatch rows) {
      indexer.add(rows, builder.rankOf(location) + firstPosition, builder.sorter());
    }

    /** To be called once the files are whole. */
    public void publish() {
      builder.publish();
    }

    @Override
    public void close() {
      builder.close();
    }
  }

  private interface Indexer {
    void add(RowBatch rows, long firstRank, Sorter sorter);
  }

  public Feed feedRows(Table table, Layout layout) {
    return new Feed(open(table, layout).rows().builder(), rowIndexer(table, layout));
  }

  public Feed feedTombstones(Table table, Layout layout) {
    return new Feed(open(table, layout).tombstones().builder(), tombstoneIndexer(table, layout));
  }

  /** An entry's digest is the row's; its extra bytes are the row id, if the file holds one. */
  IndexView ofRows(Table table, Layout layout, List<StoredFile> files) {
    return view(open(table, layout).rows(), table, layout.schema, files, rowIndexer(table, layout));
  }

  /** An entry's digest is the id of the batch that left the tombstone. */
  IndexView ofTombstones(Table table, Layout layout, Table tombstones, List<StoredFile> files) {
    return view(
        open(table, layout).tombstones(),
        tombstones,
        Tombstones.SCHEMA,
        files,
        tombstoneIndexer(table, layout));
  }

  /**
   * After a commit: forgets files that have gone, merges runs, and deletes indexes that were made
   * for other columns.
   */
  public void tidy(Table table, @Nullable Table tombstones) {
    if (open == null) {
      return;
    }
    open.rows().tidy(locations(StoredFile.all(table)));
    open.tombstones().tidy(tombstones == null ? List.of() : locations(StoredFile.all(tombstones)));
    for (java.io.File other : children(requireNonNull(open.folder().getParent()).toFile())) {
      if (!other.toPath().equals(open.folder())) {
        delete(other);
      }
    }
  }

  /** Throws away what is open, so that it is built again from the table. */
  public void clear() {
    if (open != null) {
      open.rows().clear();
      open.tombstones().clear();
    }
  }

  private static IndexView view(
      KeyIndex index, Table table, Schema schema, List<StoredFile> files, Indexer indexer) {
    return index.view(
        locations(files),
        (place, builder) -> {
          StoredFile file = files.get(place);
          long rank = builder.rankOf(file.location());
          DataFileReader.read(
              table,
              file.data(),
              schema,
              (rows, first) -> indexer.add(rows, rank + first, builder.sorter()));
        });
  }

  private static Indexer rowIndexer(Table table, Layout layout) {
    RowEntries entries = new RowEntries(layout, table.uuid());
    return (rows, firstRank, sorter) -> {
      LongColumn ids = layout.rowId < 0 ? null : (LongColumn) rows.column(layout.rowId);
      entries.add(
          rows,
          sorter,
          row -> firstRank + row + (layout.isRetired(rows, row) ? RETIRED : 0),
          (row, key, out) -> {
            if (ids != null && !ids.isNull(row)) {
              out.addLong(ids.getLong(row));
            }
          });
    };
  }

  private static Indexer tombstoneIndexer(Table table, Layout layout) {
    RowEntries entries = new RowEntries(layout, table.uuid());
    int[] key = IntStream.range(0, layout.key.length).toArray();
    int[] order = IntStream.range(key.length, key.length + layout.order.length).toArray();
    return (rows, firstRank, sorter) -> {
      List<Column> columns =
          new ArrayList<>(typed(rows.column(Tombstones.KEY), layout, layout.key));
      columns.addAll(typed(rows.column(Tombstones.SEQUENCE), layout, layout.order));
      // A key that cannot be read in today's columns must not pass for that of a truncate.
      int[] kept =
          IntStream.range(0, rows.size())
              .filter(
                  row ->
                      Arrays.stream(key).anyMatch(i -> !columns.get(i).isNull(row))
                          || texts(rows.column(Tombstones.KEY), row).isEmpty())
              .toArray();
      LongColumn batches = (LongColumn) rows.column(Tombstones.BATCH_ID);
      entries.add(
          RowBatch.of(columns).select(kept, kept.length),
          key,
          order,
          Arrays.stream(kept).mapToLong(batches::getLong).toArray(),
          sorter,
          row -> firstRank + kept[row],
          (row, unused, out) -> {});
    };
  }

  private static List<Column> typed(Column json, Layout layout, int[] positions) {
    List<Column> columns =
        layout.types(positions).stream().map(type -> Column.of(type, json.size())).toList();
    for (int row = 0; row < json.size(); row++) {
      Map<String, String> texts = texts(json, row);
      for (int i = 0; i < positions.length; i++) {
        String text = texts.get(layout.name(positions[i]));
        columns.get(i).add(text == null ? null : ValueText.parse(layout.type(positions[i]), text));
      }
    }
    return columns;
  }

  private static Map<String, String> texts(Column json, int row) {
    return TextMaps.read((String) requireNonNull(json.get(row)));
  }

  private Open open(Table table, Layout layout) {
    Path folder =
        workshop
            .stateDir()
            .resolve("index")
            .resolve(table.uuid().toString())
            .resolve(layout.fingerprint());
    if (open == null || !open.folder().equals(folder)) {
      close();
      open =
          new Open(
              folder,
              new KeyIndex(workshop, folder.resolve("rows")),
              new KeyIndex(workshop, folder.resolve("tombstones")));
    }
    return open;
  }

  private static List<String> locations(List<StoredFile> files) {
    return files.stream().map(StoredFile::location).toList();
  }

  private static List<java.io.File> children(java.io.File folder) {
    return List.of(Objects.requireNonNullElse(folder.listFiles(), new java.io.File[0]));
  }

  private static void delete(java.io.File file) {
    if (!Files.isSymbolicLink(file.toPath())) {
      children(file).forEach(Indexes::delete);
    }
    file.delete();
  }

  @Override
  public void close() {
    if (open != null) {
      open.rows().close();
      open.tombstones().close();
      open = null;
    }
  }
}
