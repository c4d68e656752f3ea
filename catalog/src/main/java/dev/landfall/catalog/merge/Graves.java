package dev.landfall.catalog.merge;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.manifest.TextMaps;
import dev.landfall.catalog.manifest.Tombstones;
import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.catalog.rows.ValueText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;

/**
 * Reads tombstones, whose values are text, into a table's present types: the key's columns, and
 * then those of the order.
 */
record Graves(Layout layout) {
  /**
   * The tombstones that could be read, and the number of each in the batch that they were read
   * from.
   */
  record Typed(RowBatch rows, List<Integer> numbers) {}

  int[] key() {
    return IntStream.range(0, layout.key.length).toArray();
  }

  int[] order() {
    return IntStream.range(layout.key.length, layout.key.length + layout.order.length).toArray();
  }

  List<Types.NestedField> fields() {
    return IntStream.concat(Arrays.stream(layout.key), Arrays.stream(layout.order))
        .mapToObj(layout.fields::get)
        .toList();
  }

  /** Whether this is the tombstone of a truncate. */
  boolean hasEveryKey(RowBatch typed, int row) {
    for (int i = 0; i < layout.key.length; i++) {
      if (!typed.column(i).isNull(row)) {
        return false;
      }
    }
    return true;
  }

  Typed read(RowBatch tombstones) {
    List<Column> columns = new ArrayList<>(typed(tombstones.column(Tombstones.KEY), layout.key));
    columns.addAll(typed(tombstones.column(Tombstones.SEQUENCE), layout.order));
    RowBatch all = RowBatch.of(columns);
    // A key that cannot be read in today's columns must not pass for that of a truncate.
    int[] kept =
        IntStream.range(0, all.size())
            .filter(
                row ->
                    !hasEveryKey(all, row)
                        || texts(tombstones.column(Tombstones.KEY), row).isEmpty())
            .toArray();
    return new Typed(all.select(kept, kept.length), Arrays.stream(kept).boxed().toList());
  }

  private List<Column> typed(Column json, int[] positions) {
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
}
