package dev.landfall.catalog.merge;

import dev.landfall.catalog.rows.Tuples;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/**
 * The modes with a key; {@link KeyResolver} carries them out.
 *
 * @param whole the batch is the whole table: keys that it lacks are removed
 * @param date for a full export with {@code sequence-by}, the value of that column
 * @param restatement where the rows come from a table that takes rows back; never on a cluster
 */
public record KeyedMerge(boolean whole, @Nullable Object date, @Nullable Restatement restatement)
    implements WriteOperation {
  public KeyedMerge(boolean whole, @Nullable Object date) {
    this(whole, date, null);
  }

  /** When the keys that a whole batch lacks cease to be. */
  RowVersion absence(MergeColumns layout, List<StagedRows> receipts) {
    byte[] order = new byte[layout.order.length];
    if (layout.rules.sequenceBy().isEmpty() && layout.rules.history() && !receipts.isEmpty()) {
      byte[] time =
          Tuples.of(
              layout.type(layout.validFrom),
              DateTimeUtil.timestamptzFromMicros(
                  receipts.stream().mapToLong(StagedRows::time).max().orElseThrow()));
      order = Arrays.copyOf(time, time.length + layout.order.length - 1);
    } else if (date != null) {
      byte[] first = Tuples.of(layout.type(layout.order[0]), date);
      order = Arrays.copyOf(first, first.length + layout.order.length - 1);
    }
    return RowVersion.sweep(RowVersion.ABSENCE, order);
  }
}
