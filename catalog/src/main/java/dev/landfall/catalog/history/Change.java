package dev.landfall.catalog.history;

import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.RowBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A row that came or went, with its values as Iceberg's generic records hold them. */
public record Change(Kind kind, List<@Nullable Object> values) {
  /** An update is a row that went and, straight after it, one of the same key that came. */
  public enum Kind {
    DELETE,
    UPDATE_BEFORE,
    UPDATE_AFTER,
    INSERT
  }

  /** Hands over the values of each row in that form. */
  public static void forEachRow(RowBatch rows, Consumer<List<@Nullable Object>> receiver) {
    for (int row = 0; row < rows.size(); row++) {
      List<@Nullable Object> values = new ArrayList<>();
      for (Column column : rows.columns()) {
        values.add(column.get(row));
      }
      receiver.accept(values);
    }
  }
}
