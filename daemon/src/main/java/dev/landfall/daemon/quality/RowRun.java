package dev.landfall.daemon.quality;

import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.sql.SqlException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One batch on its way through a plan. Where the SQL raises an error, it narrows down the rows. */
final class RowRun {
  /** Into how many parts failing rows are split. Halves would cost more where most rows fail. */
  private static final int PARTS = 8;

  private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 8;

  private final String setting;
  private final RowPlan plan;
  private final RowBatch input;
  private final List<Column> columns;
  private final IntStream.Builder origins = IntStream.builder();
  private final Map<Integer, String> errors = new TreeMap<>();
  private long bytes;

  private RowRun(String setting, RowPlan plan, RowBatch rows) {
    this.setting = setting;
    this.plan = plan;
    input = plan.project(rows);
    columns = RowBatch.emptyColumns(plan.outputs(), rows.size());
  }

  /** The errors are DuckDB's words alone. */
  static Transform.Result run(String setting, RowPlan plan, RowBatch rows) {
    RowRun run = new RowRun(setting, plan, rows);
    run.inParts(0, rows.size(), plan.takesOneRowAtOnce() ? 1 : rows.size());
    return run.inInputOrder();
  }

  private void inParts(int from, int to, int partSize) {
    for (int start = from; start < to; start += partSize) {
      attempt(start, Math.min(to, start + partSize));
    }
  }

  private void attempt(int from, int to) {
    int count = to - from;
    RowBatch part =
        count == input.size() ? input : input.select(IntStream.range(from, to).toArray(), count);
    try {
      keep(plan.run(part, MAX_BYTES - bytes), from);
    } catch (SqlException e) {
      if (e.isEngineFault()) {
        throw e;
      } else if (count == 1) {
        errors.put(from, e.getMessage());
      } else {
        inParts(from, to, (count + PARTS - 1) / PARTS);
      }
    }
  }

  private void keep(@Nullable List<RowBatch> batches, int firstRow) {
    if (batches == null) {
      throw new BadFileException(
          "%s turns %d rows into more than %d MB; make it give less, or raise -Xmx"
              .formatted(setting, input.size(), MAX_BYTES >> 20));
    }
    for (RowBatch batch : batches) {
      int[] all = IntStream.range(0, batch.size()).toArray();
      LongColumn numbers = (LongColumn) batch.column(0);
      for (int row : all) {
        origins.add(firstRow + Math.toIntExact(numbers.getLong(row)));
      }
      for (int i = 0; i < columns.size(); i++) {
        columns.get(i).addFrom(batch.column(i + 1), all, 0, all.length);
      }
      bytes += batch.bytes();
    }
  }

  private Transform.Result inInputOrder() {
    int[] found = origins.build().toArray();
    RowBatch rows = new RowBatch(columns, found.length);
    if (IntStream.range(1, found.length).anyMatch(i -> found[i] < found[i - 1])) {
      int[] order =
          IntStream.range(0, found.length)
              .boxed()
              .sorted(Comparator.comparingInt(row -> found[row]))
              .mapToInt(row -> row)
              .toArray();
      rows = rows.select(order, order.length);
      Arrays.sort(found);
    }
    return new Transform.Result(plan.outputs(), rows, found, errors);
  }
}
