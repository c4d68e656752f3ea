package dev.landfall.bench;

import static dev.landfall.bench.SparkSetting.inBothFormats;
import static dev.landfall.bench.SparkSetting.tablesOf;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Landfall goes on with the right rows after Spark has changed and maintained its tables. */
@Tag("slow")
@ExtendWith(SparkSetting.Shared.class)
final class SparkWritesTest {
  private static final List<String> KEYED = tablesOf("keyed");
  private static final List<String> APPENDED = tablesOf("appended");
  private static final List<String> ALL = Stream.concat(KEYED.stream(), APPENDED.stream()).toList();

  private final SparkSetting setting;
  private int files;

  SparkWritesTest(SparkSetting setting) {
    this.setting = setting;
  }

  @Test
  void goesOnAfterMergeDeleteCompactionExpiryAndOrphanRemoval() throws IOException {
    // Spark's MERGE rewrites files and its DELETE writes deletes, so Landfall meets both.
    String storage =
        "partition-by: region\nproperties: {write.merge.mode: copy-on-write, write.delete.mode: merge-on-read}\n";
    setting.configure(
        inBothFormats("keyed", storage + "key: id\nsequence-by: seq\ncdc: {op-column: op}"),
        inBothFormats("appended", storage));
    load(
        "I,1,eu,1 I,2,eu,1 I,3,eu,1 I,4,us,1 I,5,us,1 I,6,us,1 I,7,us,1 I,9,us,1",
        "1,eu,1 2,eu,1 3,us,1 4,us,1");
    load("U,1,eu,2 D,7,,5", "5,eu,1");
    assertRows(KEYED, "1,eu,2 2,eu,1 3,eu,1 4,us,1 5,us,1 6,us,1 9,us,1");

    mergeAndDelete();
    // The update of 2 is older than Spark's; 8 is Spark's own row; 4 is back only by this new file.
    load("U,2,eu,3 U,3,us,3 U,8,us,11 U,4,us,3 U,5,us,3", "6,us,1");
    assertRows(KEYED, "1,eu,2 2,eu,10 3,us,3 4,us,3 5,us,3 6,us,1 8,us,11 9,us,1");
    assertRows(APPENDED, "1,eu,1 2,eu,10 3,us,1 5,eu,1 6,us,1 8,eu,10");

    String lineage = "select id, _row_id from db.keyed_v3 where id in (1, 6) order by id";
    List<String> rowIds = setting.rows(lineage);
    ALL.forEach(this::compact);
    load("U,1,eu,4 D,5,,4 U,6,us,4", "7,us,1");
    assertRows(KEYED, "1,eu,4 2,eu,10 3,us,3 4,us,3 6,us,4 8,us,11 9,us,1");
    assertThat(setting.rows(lineage)).isEqualTo(rowIds);

    // After this, no snapshot that Landfall wrote is left in any of them.
    for (String table :
        Stream.concat(ALL.stream(), Stream.of("db.keyed_v2__files", "db.keyed_v3__tombstones"))
            .toList()) {
      compact(table);
      expireAllButTheLast(table);
      removeOrphans(table);
    }
    // The tombstones of 5 and 7 outlast the snapshots that wrote them.
    load("U,7,us,4 U,5,us,2 U,9,eu,5 D,2,,11 I,10,eu,5", "9,eu,1");
    String keyed = "1,eu,4 3,us,3 4,us,3 6,us,4 8,us,11 9,eu,5 10,eu,5";
    assertRows(KEYED, keyed);
    assertRows(APPENDED, "1,eu,1 2,eu,10 3,us,1 5,eu,1 6,us,1 7,us,1 8,eu,10 9,eu,1");

    Folders.emptied(setting.lake().folder().resolve(".landfall"));
    setting.load(0);

    // A corrected file still finds its own rows in the files that Spark wrote.
    setting.land("appended/2.csv", "id,region,seq\n5,us,2\n");
    setting.land("keyed/9.csv", "op,id,region,seq\nU,1,us,3\n");
    setting.load(1);
    assertRows(KEYED, keyed);
    assertRows(APPENDED, "1,eu,1 2,eu,10 3,us,1 5,us,2 6,us,1 7,us,1 8,eu,10 9,eu,1");
  }

  private void mergeAndDelete() {
    for (String table : ALL) {
      setting.rows(
          """
          merge into %s t using (values (2, 'eu', 10), (8, 'eu', 10) as s(id, region, seq)) s on t.id = s.id
          when matched then update set seq = s.seq
          when not matched then insert (id, region, seq) values (s.id, s.region, s.seq)
          """
              .formatted(table));
      setting.rows("delete from " + table + " where id = 4");
    }
  }

  private void compact(String table) {
    assertThat(call("rewrite_data_files", table, ", options => map('rewrite-all', 'true')"))
        .singleElement()
        .asString()
        .as("files rewritten in %s", table)
        .doesNotStartWith("0,");
  }

  private void expireAllButTheLast(String table) {
    call("expire_snapshots", table, ", older_than => timestamp '" + Instant.now() + "'");
    assertThat(setting.rows("select operation from " + table + ".snapshots"))
        .containsExactly("replace");
  }

  /** Spark spares young files, so all are made old: it may take any that it does not know. */
  private void removeOrphans(String table) throws IOException {
    Path folder = setting.lake().warehouse().resolve(table.replace('.', '/'));
    Path orphan = Files.writeString(folder.resolve("data/orphan.parquet"), "left by a crash");
    for (Path file : Folders.filesIn(folder)) {
      Files.setLastModifiedTime(file, FileTime.from(Instant.EPOCH));
    }
    call("remove_orphan_files", table, "");
    assertThat(orphan).doesNotExist();
  }

  private List<String> call(String procedure, String table, String arguments) {
    return setting.rows("call system.%s(table => '%s'%s)".formatted(procedure, table, arguments));
  }

  /** Lands one file in each feed, and sees that it alone is loaded. Spaces part the rows. */
  private void load(String changes, String additions) throws IOException {
    String name = ++files + ".csv";
    setting.land("keyed/" + name, "op,id,region,seq\n" + changes.replace(' ', '\n') + "\n");
    setting.land("appended/" + name, "id,region,seq\n" + additions.replace(' ', '\n') + "\n");
    setting.load(1);
  }

  private void assertRows(List<String> tables, String rows) {
    for (String table : tables) {
      assertThat(setting.rows("select id, region, seq from " + table))
          .as(table)
          .containsExactlyInAnyOrder(rows.split(" ", -1));
    }
  }
}
