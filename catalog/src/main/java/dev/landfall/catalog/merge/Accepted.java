package dev.landfall.catalog.merge;

import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.catalog.rows.RowBatch;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The readings whose rows count, at most one for each file. As an operator, takes staged rows to
 * those that count, in the table's columns.
 */
record Accepted(List<@Nullable Receipt> byFile) implements UnaryOperator<RowBatch> {
  static Accepted none(int files) {
    return new Accepted(new ArrayList<>(Collections.nCopies(files, null)));
  }

  void add(Receipt receipt) {
    byFile.set(receipt.file(), receipt);
  }

  List<Receipt> receipts() {
    return byFile.stream().filter(Objects::nonNull).toList();
  }

  long rows() {
    return receipts().stream().mapToLong(Receipt::rows).sum();
  }

  boolean counts(long arrival) {
    Receipt receipt = byFile.get(Arrival.file(arrival));
    return receipt != null && receipt.reading() == Arrival.reading(arrival);
  }

  @Override
  public RowBatch apply(RowBatch staged) {
    LongColumn arrivals = Stage.arrivals(staged);
    return Stage.withoutArrivals(staged).filter(row -> counts(arrivals.getLong(row)));
  }
}
