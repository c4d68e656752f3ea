package dev.landfall.daemon.derive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.Seeds;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Whatever happens upstream, a derived table equals what a plain computation makes of the
 * upstream's rows.
 */
@ExtendWith(Seeds.class)
class FromScratchTest extends DerivedTest {
  private Random random;
  private int files;

  @ParameterizedTest
  @ValueSource(longs = 2)
  void queriesAndCopiesFollowAKeyedUpstream(long trial) {
    random = Seeds.random(trial);
    configure(
        "key: id, cdc: {op-column: op}, columns: {day: date}, "
            + (trial % 2 == 0 ? "partition-by: who" : "write: copy-on-write"),
        SPEND + ", refresh-by: {day: day}",
        "db.copy: {from: db.t}",
        "db.months: {from: db.copy, sql: \"select date_trunc('month', day)::date as month, sum(amount)::bigint as spend from rows group by 1\", key: month, refresh-by: {month: \"date_trunc('month', day)\"}}");
    follow(
        () -> {
          List<String> upstream = lake.rows("who", "day", "amount");
          assertThat(rows("db.copy", "who", "day", "amount"))
              .as("trial %d", trial)
              .isEqualTo(upstream);
          assertThat(derived("who", "day", "spend"))
              .as("trial %d", trial)
              .isEqualTo(sums(upstream, row -> row[0] + "," + row[1]));
          assertThat(rows("db.months", "month", "spend"))
              .as("trial %d", trial)
              .isEqualTo(sums(upstream, row -> row[1].replaceFirst("-\\d\\d$", "-01")));
        });
  }

  @ParameterizedTest
  @ValueSource(longs = 3)
  void aKeyedTableEqualsItsLogReplayed(long trial) {
    random = Seeds.random(trial);
    configure("partition-by: who, columns: {day: date}", "key: id, cdc: {op-column: op}");
    follow(
        () -> {
          // Files are numbered downwards, so that their names tell nothing of their order.
          Map<String, String> latest = new TreeMap<>();
          lake.rows("_source_file", "_source_line", "op", "id", "amount").stream()
              .map(row -> row.split(","))
              .sorted(
                  Comparator.<String[], String>comparing(row -> row[0])
                      .reversed()
                      .thenComparing(row -> Integer.parseInt(row[1])))
              .forEach(
                  row ->
                      latest.compute(
                          row[3], (id, before) -> row[2].equals("D") ? null : id + "," + row[4]));
          assertThat(derived("id", "amount"))
              .as("trial %d", trial)
              .containsExactlyInAnyOrderElementsOf(latest.values());
        });
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(longs = {1, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20})
  void moreHistories(long trial) {
    if (trial % 3 == 0) {
      aKeyedTableEqualsItsLogReplayed(trial);
    } else {
      queriesAndCopiesFollowAKeyedUpstream(trial);
    }
  }

  private void follow(Runnable check) {
    load("1000.csv", "op,id,who,day,amount\nU,0,ann,2024-01-01,1\n");
    lake.remove("1000.csv");
    for (int round = 0; round < 8; round++) {
      for (int events = 1 + random.nextInt(2); events > 0; events--) {
        happen();
      }
      run(0);
      check.run();
    }
  }

  private void happen() {
    Snapshot now = lake.table().currentSnapshot();
    int event = random.nextInt(10);
    if (event == 0 || event == 1) {
      compact(random.nextLong());
    } else if (event == 2) {
      expire();
    } else if (event == 3
        && now.parentId() != null
        && lake.table().snapshot(now.parentId()) != null) {
      lake.table().manageSnapshots().rollbackTo(now.parentId()).commit();
    } else {
      List<String> names = List.of("0" + (999 - files++) + ".csv", "0" + (999 - files++) + ".csv");
      names.forEach(name -> lake.land(name, changes()));
      lake.expect(0, "run", "--once", "db.t");
      names.forEach(lake::remove);
    }
  }

  private String changes() {
    StringBuilder csv = new StringBuilder("op,id,who,day,amount\n");
    for (int rows = 1 + random.nextInt(8); rows > 0; rows--) {
      csv.append(
          "%s,%d,%s,%s,%d\n"
              .formatted(
                  pick("U", "U", "U", "D"),
                  random.nextInt(12),
                  pick("ann", "bob", ""),
                  pick("2024-01-01", "2024-01-31", "2024-02-01", "2023-06-15", ""),
                  random.nextInt(1000)));
    }
    return csv.toString();
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static List<String> sums(List<String> rows, Function<String[], String> group) {
    return rows.stream()
        .map(row -> row.split(","))
        .collect(
            Collectors.groupingBy(group, Collectors.summingLong(row -> Long.parseLong(row[2]))))
        .entrySet()
        .stream()
        .map(sum -> sum.getKey() + "," + sum.getValue())
        .sorted()
        .toList();
  }
}
