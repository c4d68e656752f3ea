package dev.landfall.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class OrdersTest {
  private final Orders orders = new Orders(10_000, Orders.Shape.PLAIN);

  @Test
  void baseRowsDoNotDependOnHowTheyAreCutIntoFiles() throws IOException {
    List<String> pieces = new ArrayList<>(base(orders, 0, 300));
    pieces.addAll(base(orders, 300, 10_000));

    assertThat(pieces).isEqualTo(base(orders, 0, 10_000));
  }

  @ParameterizedTest
  @EnumSource
  void keysAreDistinctAndEveryDayHasOrders(Orders.Shape shape) throws IOException {
    List<String> rows = base(new Orders(10_000, shape), 0, 10_000);
    List<String> days = column(rows, 3);

    assertThat(new HashSet<>(column(rows, 1))).hasSize(10_000);
    assertThat(new HashSet<>(days)).hasSize(Orders.DAYS);
    assertThat(days.equals(days.stream().sorted().toList()))
        .isEqualTo(shape != Orders.Shape.SHUFFLED);
  }

  @Test
  void aBatchHasItsShareOfEachKindOfChange() throws IOException {
    StringWriter out = new StringWriter();
    orders.writeChanges(out, 1, 1000);
    List<String> changes = out.toString().lines().skip(1).toList();
    Set<String> stored = new HashSet<>(column(base(orders, 0, 10_000), 1));

    assertThat(column(changes, 1)).doesNotHaveDuplicates();
    assertThat(
            changes.stream()
                .map(
                    line ->
                        line.charAt(0)
                            + (stored.contains(field(line, 1)) ? " stored" : " new")
                            + (line.contains(",2025-") ? " stale" : ""))
                .collect(Collectors.groupingBy(kind -> kind, Collectors.counting())))
        .isEqualTo(Map.of("U stored", 700L, "I new", 200L, "D stored", 50L, "U stored stale", 50L));
  }

  private static List<String> base(Orders orders, int from, int to) throws IOException {
    StringWriter out = new StringWriter();
    orders.writeBase(out, from, to);
    return out.toString().lines().skip(1).toList();
  }

  private static List<String> column(List<String> rows, int index) {
    return rows.stream().map(row -> field(row, index)).toList();
  }

  private static String field(String row, int index) {
    return row.split(",", -1)[index];
  }
}
