package dev.landfall.daemon.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.Seeds;
import dev.landfall.daemon.LakeTest;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(Seeds.class)
class ChangesTest extends LakeTest {
  private static final String[] COLUMNS = {"id", "part", "v", "_source_file", "_source_line"};

  private List<String> changes(long from, long to, String... columns) {
    return lake.expect(0, "changes", "db.t", "--from", "" + from, "--to", "" + to, "--json")
        .json()
        .valueStream()
        .map(row -> row.get("_change_type").asText() + " " + Inspected.values(row, columns))
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1 | key: id, cdc: {op-column: op}, format-version: 2, partition-by: part",
        "2 | key: id, cdc: {op-column: op}, format-version: 3",
        "3 | key: id, cdc: {op-column: op}, write: copy-on-write, partition-by: part",
        "4 | write: copy-on-write"
      })
  void changesAppliedToOneSnapshotGiveTheOther(long trial, String settings) {
    Random random = Seeds.random(trial);
    lake.configure(
        "on-change: replace, duplicates: load", settings + ", maintenance: {auto: false}");
    boolean keyed = settings.contains("key");
    for (int load = 0; load < 6; load++) {
      lake.load((keyed ? load : random.nextInt(3)) + ".csv", randomFile(random));
      if (load == 3) {
        Inspected.rewriteEveryFile(lake.table());
      }
    }
    List<Long> snapshots = new ArrayList<>();
    lake.table().snapshots().forEach(snapshot -> snapshots.add(snapshot.snapshotId()));
    for (int pair = 0; pair < 8; pair++) {
      long from = snapshots.get(random.nextInt(snapshots.size()));
      long to = snapshots.get(random.nextInt(snapshots.size()));
      List<String> rows = lake.rowsAt(from, COLUMNS);
      List<String> changes = changes(from, to, COLUMNS);
      for (String change : changes) {
        String row = change.split(" ", -1)[1];
        boolean comes = change.startsWith("INSERT") || change.startsWith("UPDATE_AFTER");
        assertThat(comes ? rows.add(row) : rows.remove(row))
            .as("trial %d: %s", trial, change)
            .isTrue();
      }
      assertThat(rows)
          .as("trial %d", trial)
          .containsExactlyInAnyOrderElementsOf(lake.rowsAt(to, COLUMNS));
      if (keyed) {
        assertThat(
                changes.stream()
                    .filter(change -> !change.startsWith("UPDATE_AFTER"))
                    .map(change -> change.split("[ ,]", -1)[1]))
            .as("trial %d: keys", trial)
            .doesNotHaveDuplicates();
      }
    }
  }

  private static String randomFile(Random random) {
    StringBuilder file = new StringBuilder("op,id,part,v\nI,0,0," + random.nextInt() + "\n");
    for (int row = 0; row < 12; row++) {
      file.append(
          "%s,%d,%d,%d\n"
              .formatted(
                  random.nextInt(4) == 0 ? "D" : "U",
                  1 + random.nextInt(20),
                  random.nextInt(2),
                  random.nextInt(3)));
    }
    return file.toString();
  }

  @Test
  void rowsThatOnlyMovedAreNoChangeAndEqualRowsAreCounted() {
    lake.load("1.csv", "id\n1\n2\n");
    long first = lake.snapshot();
    Inspected.rewriteEveryFile(lake.table());
    assertThat(changes(first, lake.snapshot(), "id")).isEmpty();

    Inspected.append(lake.table(), row -> {});
    assertThat(changes(first, lake.snapshot(), "id")).containsExactly("INSERT 1");
  }

  @Test
  void aWidenedColumnIsComparedByNameBothWays() {
    lake.configure("key: id");
    lake.load("1.csv", "id,code,later\n1,7,\n2,8,\n");
    long first = lake.snapshot();
    lake.load("2.csv", "id,code,later\n3,9,5\n");
    assertThat(changes(first, lake.snapshot(), "id", "later")).containsExactly("INSERT 3,5");
    long second = lake.snapshot();
    lake.load("3.csv", "id,code,later\n2,8.5,\n");

    assertThat(changes(second, lake.snapshot(), "id", "code"))
        .containsExactly("UPDATE_BEFORE 2,8.0", "UPDATE_AFTER 2,8.5");
    assertThat(changes(lake.snapshot(), second, "id", "code"))
        .contains("UPDATE_BEFORE 2,8.5", "UPDATE_AFTER 2,8");
  }

  @Test
  void aHistoryIsPairedByKeyAndStart() {
    lake.configure("key: ID, sequence-by: seq, history: true");
    lake.load("1.csv", "id,seq,v\n1,1,a\n");
    long first = lake.snapshot();
    lake.load("2.csv", "id,seq,v\n1,5,b\n");

    assertThat(changes(first, lake.snapshot(), "v", "_valid_to"))
        .containsExactlyInAnyOrder("UPDATE_BEFORE a,null", "UPDATE_AFTER a,5", "INSERT b,null");
    assertThat(lake.expect(2, "changes", "db.t", "--from", "1").err())
        .contains("landfall snapshots db.t");
  }
}
