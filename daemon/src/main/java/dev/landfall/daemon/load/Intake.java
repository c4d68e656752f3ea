package dev.landfall.daemon.load;

import dev.landfall.catalog.manifest.Rejects;
import dev.landfall.catalog.merge.Stage;
import dev.landfall.catalog.rows.Operation;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.read.Reject;
import dev.landfall.daemon.read.RowSink;
import dev.landfall.daemon.read.Shape;
import dev.landfall.daemon.read.TypedRows;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes one file's rows from the reader, past the watermark and into the stage, and keeps count.
 */
final class Intake implements RowSink {
  /** What the readings of one round share. */
  record Round(
      Shape shape,
      @Nullable Stage stage,
      Rejects.Pending rejects,
      int dateColumn,
      Runnable checkpoint) {}

  private final Round round;
  private final String path;
  private final Supplier<Watermarks.@Nullable Gate> gates;
  private Stage.@Nullable Input input;
  private Rejects.Pending.Reading rejects;
  private Watermarks.@Nullable Gate gate;

  /** Rows that write or delete. */
  long taken;

  /** Late rows, whatever was done with them; and those of them that were left out. */
  long late;

  long skipped;
  long[] nulls;
  @Nullable Reject firstReject;

  /** For a dated export, its date. */
  @Nullable Object date;

  Intake(
      Round round, Job job, @Nullable Intake earlier, Supplier<Watermarks.@Nullable Gate> gates) {
    this.round = round;
    this.gates = gates;
    path = job.path();
    if (round.stage() != null) {
      input =
          earlier != null && earlier.input != null && earlier.round.stage() == round.stage()
              ? earlier.input.again()
              : round.stage().input(job.place, path, job.time);
    }
    rejects = round.rejects().reading();
    gate = gates.get();
    nulls = new long[round.shape().fields().size()];
  }

  @Override
  public void accept(TypedRows rows) {
    round.checkpoint().run();
    RowBatch values = rows.values();
    int[] kept = new int[values.size()];
    long[] lines = new long[values.size()];
    Operation[] operations = new Operation[values.size()];
    int count = 0;
    for (int row = 0; row < values.size(); row++) {
      Operation operation = rows.operation(row);
      if (operation == Operation.WRITE && gate != null && !passes(gate, rows, row)) {
        continue;
      }
      taken += operation == Operation.WRITE || operation == Operation.DELETE ? 1 : 0;
      kept[count] = row;
      lines[count] = rows.line(row);
      operations[count++] = operation;
    }
    if (count == 0) {
      return;
    }
    if (input == null) {
      throw new BadFileException("its records have no fields");
    }
    RowBatch passed = count == values.size() ? values : values.select(kept, count);
    Arrays.setAll(nulls, i -> nulls[i] + passed.column(i).nullCount());
    if (date == null && round.dateColumn() >= 0) {
      date = passed.column(round.dateColumn()).get(0);
    }
    input.add(passed, lines, operations);
  }

  private boolean passes(Watermarks.Gate watermark, TypedRows rows, int row) {
    if (!watermark.isLate(rows.values(), row)) {
      return true;
    }
    late++;
    switch (watermark.policy()) {
      case LOAD -> {
        return true;
      }
      case SKIP -> skipped++;
      case REJECT ->
          reject(
              new Reject(
                  rows.line(row),
                  watermark.columnName(),
                  watermark.reason(rows.values(), row),
                  rows.raw(row)));
    }
    return false;
  }

  @Override
  public void reject(Reject reject) {
    round.checkpoint().run();
    if (firstReject == null) {
      firstReject = new Reject(reject.line(), reject.column(), reject.reason(), "");
    }
    rejects.add(
        new Rejects.Row(path, reject.line(), reject.column(), reject.reason(), reject.raw()));
  }

  @Override
  public void restart() {
    input = input == null ? null : input.again();
    rejects = round.rejects().reading();
    gate = gates.get();
    taken = 0;
    late = 0;
    skipped = 0;
    Arrays.fill(nulls, 0);
    firstReject = null;
    date = null;
  }

  long rejected() {
    return rejects.count();
  }

  /** The watermarks that the rows moved, as text. */
  Map<String, String> moved() {
    return gate == null ? Map.of() : gate.moved();
  }

  /** Has the batch store the rows. */
  void keepRows() {
    if (input != null) {
      input.accept();
    }
  }

  void keepRejects(long most) {
    rejects.keep(most);
  }
}
