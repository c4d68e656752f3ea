package dev.landfall.catalog.merge;

import dev.landfall.catalog.manifest.TextMaps;
import dev.landfall.catalog.manifest.Tombstones;
import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.catalog.rows.Tuples;
import dev.landfall.catalog.rows.ValueText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Collects what the rules decide for the keys of one range, on one thread. */
class Effects {
  private final Stage stage;
  private final Layout layout;
  private final List<Type> keyTypes;
  private final List<Type> orderTypes;
  private final Survivors survivors;
  private final Tombstones.Collector tombstones;
  private final RowCounts counts = new RowCounts();
  private final Positions removed = new Positions();
  private List<Column> composed;
  private List<Column> buried = emptyTombstones();

  Effects(Stage stage, Survivors survivors, Tombstones.Collector tombstones) {
    this.stage = stage;
    this.layout = stage.layout;
    keyTypes = layout.types(layout.key);
    orderTypes = layout.types(layout.order);
    this.survivors = survivors;
    this.tombstones = tombstones;
    composed = RowBatch.emptyColumns(Stage.fields(layout), 16);
  }

  /** For a subclass that only takes notes. */
  Effects(Effects other) {
    this(other.stage, other.survivors, other.tombstones);
  }

  void count(RowCounts.Outcome outcome) {
    counts.add(outcome, 1);
  }

  void remove(Version stored) {
    removed.add(stored);
  }

  /** Has a row written: an incoming one as it was staged, or one that was put together. */
  void write(Version row) {
    if (row.values == null) {
      survivors.add(row.arrival, row.rowId);
      return;
    }
    for (int i = 0; i < layout.fields.size(); i++) {
      Object value =
          i == layout.rowId && row.rowId != Version.NO_ROW_ID
              ? (Object) row.rowId
              : i == layout.rowId || i == layout.lastUpdated ? null : row.values[i];
      if (value == null && layout.fields.get(i).isRequired()) {
        int line = layout.position(OwnColumns.SOURCE_LINE);
        throw new UnfitException(
            Arrival.file(row.arrival),
            (line < 0 ? "a row" : "line " + row.values[line])
                + " starts a new key but lacks "
                + layout.name(i)
                + ", which may not be null; send the whole row");
      }
      composed.get(i).add(value);
    }
    ((LongColumn) composed.get(layout.fields.size())).addLong(Arrival.COMPOSED);
    RowBatch rows = RowBatch.of(composed);
    if (rows.size() >= RowBatch.TARGET_ROWS || rows.bytes() >= RowBatch.TARGET_BYTES) {
      flush();
    }
  }

  /** Leaves a tombstone. */
  void bury(byte[] key, byte[] order) {
    buried.get(0).add(asText(layout.key, keyTypes, key));
    buried.get(1).add(asText(layout.order, orderTypes, order));
    if (buried.get(0).size() >= RowBatch.TARGET_ROWS) {
      flush();
    }
  }

  void addTo(RowCounts total, Positions allRemoved) {
    flush();
    synchronized (total) {
      total.add(counts);
      allRemoved.addAll(removed);
    }
  }

  private void flush() {
    stage.rows.add(RowBatch.of(composed));
    composed = RowBatch.emptyColumns(Stage.fields(layout), 16);
    tombstones.add(buried.get(0), buried.get(1));
    buried = emptyTombstones();
  }

  private String asText(int[] columns, List<Type> types, byte[] tuple) {
    List<@Nullable Object> values = Tuples.read(types, tuple);
    Map<String, String> texts = new LinkedHashMap<>();
    for (int i = 0; i < columns.length; i++) {
      Object value = values.get(i);
      if (value != null) {
        texts.put(layout.name(columns[i]), ValueText.of(value));
      }
    }
    return TextMaps.write(texts);
  }

  private static List<Column> emptyTombstones() {
    return List.of(Column.of(Types.StringType.get(), 16), Column.of(Types.StringType.get(), 16));
  }
}
