package dev.landfall.daemon.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.scan.StoredFile;
import dev.landfall.catalog.storage.Locations;
import dev.landfall.daemon.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompactionTest extends UpkeepCase {
  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void changesNoRowAndLeavesOneFile(int format) {
    lake.configure("key: id, format-version: " + format + ", " + KEEP_NOTHING);
    landUpserts(0, 6);
    lake.run();
    List<String> before = lake.rows("id", "v", "_source_file", "_source_line", "_loaded_at");

    assertThat(maintain().get("files_compacted").asInt()).isEqualTo(6);

    assertThat(lake.rows("id", "v", "_source_file", "_source_line", "_loaded_at"))
        .isEqualTo(before);
    assertThat(stored()).hasSize(1);
    assertThat(lake.table().currentSnapshot().summary()).containsEntry("total-delete-files", "0");
    assertThat(StoredFile.all(lake.table("db.t__files"))).hasSize(1);
    long snapshot = lake.snapshot();
    assertThat(lake.expect(0, "maintain").out()).contains("db.t: nothing to do");
    assertThat(lake.snapshot()).isEqualTo(snapshot);
    assertThat(Lake.counts(lake.load("next.csv", "id,v\n5,again\n"), "files"))
        .isEqualTo("loaded=1 unchanged=6");
    assertThat(lake.rows("id", "v")).hasSize(7).contains("5,again");
  }

  @Test
  void carriesRowLineage() {
    lake.configure("key: id, format-version: 3, " + KEEP_NOTHING);
    landUpserts(0, 5);
    lake.run();
    List<String> before = lineage();

    maintain();

    assertThat(files()).hasSize(1);
    assertThat(lineage()).isEqualTo(before).noneMatch(row -> row.contains("null"));
  }

  @Test
  void theNextChangeReadsNoDataFile() throws IOException {
    lake.configure("key: id, " + KEEP_NOTHING);
    landUpserts(0, 5);
    lake.run();
    maintain();
    Path compacted = Locations.path(files().get(0).location());
    Path aside = Files.move(compacted, lake.root.resolve("aside"));

    assertThat(Lake.counts(lake.load("next.csv", "id,v\n1,new\n2,other\n"), "rows"))
        .isEqualTo("read=2 updated=1 unchanged=1");

    Files.move(aside, compacted);
    assertThat(lake.rows("id", "v")).hasSize(6).contains("2,other");
  }

  @Test
  void rewritesOnlyPartitionsWithManySmallFilesOrDeletedRows() {
    lake.configure("key: id, partition-by: p, " + KEEP_NOTHING);
    lake.land("0.csv", "id,p,v\n1,many,a\n2,few,a\n3,worn,a\n4,worn,a\n");
    for (int n = 1; n < 4; n++) {
      lake.land(n + ".csv", "id,p,v\n1" + n + ",many,a\n2" + n + ",few,a\n");
    }
    lake.land("4.csv", "id,p,v\n14,many,a\n3,worn,b\n");
    lake.run();
    List<String> rows = lake.rows("id", "p", "v");
    List<String> few = inPartition("few");

    maintain();

    assertThat(inPartition("few")).hasSize(4).isEqualTo(few);
    assertThat(inPartition("many")).hasSize(1);
    assertThat(files()).allMatch(file -> file.deletes().isEmpty());
    assertThat(lake.rows("id", "p", "v")).isEqualTo(rows);
  }

  @Test
  void movesRewrittenFilesToTheCurrentSpec() {
    lake.configure(KEEP_NOTHING);
    for (int n = 0; n < 5; n++) {
      lake.land(n + ".csv", "id,p\n" + n + ",p" + n % 2 + "\n");
    }
    lake.run();
    lake.configure("partition-by: p, " + KEEP_NOTHING);
    lake.load("5.csv", "id,p\n5,p1\n");

    maintain();

    assertThat(files()).hasSize(3).allMatch(file -> file.data().partition().size() == 1);
    assertThat(
            Lake.rows(IcebergGenerics.read(lake.table()).where(Expressions.equal("p", "p1")), "id"))
        .containsExactly("1", "3", "5");
  }

  @Test
  void runsUnaskedAndLeavesALargerFileAlone() {
    lake.configure("batch: {max-files: 1}");
    Random random = new Random(1);
    lake.load(
        "large.csv",
        random
            .longs(60_000)
            .mapToObj(n -> n + ",a")
            .collect(Collectors.joining("\n", "id,v\n", "\n")));
    String large = files().get(0).location();
    landUpserts(0, 8);
    lake.run();
    assertThat(files()).hasSize(9);

    landUpserts(8, 9);
    lake.run();

    assertThat(files()).hasSize(2).anyMatch(file -> file.location().equals(large));
    assertThat(lake.rows("id")).hasSize(60_018);
  }

  @Test
  void mergesManifestsThatCommitsLeave() {
    lake.configure(
        "partition-by: id, properties: {commit.manifest-merge.enabled: 'false'}, " + KEEP_NOTHING);
    for (int n = 0; n < 5; n++) {
      lake.land(n + ".csv", "id\n" + n + "\n");
    }
    lake.run();

    assertThat(maintain().get("manifests_merged").asInt()).isEqualTo(5);

    assertThat(lake.table().currentSnapshot().allManifests(lake.table().io())).hasSize(1);
    assertThat(lake.rows("id")).containsExactly("0", "1", "2", "3", "4");
  }

  private List<String> lineage() {
    Table table = lake.table();
    return Lake.rows(
        IcebergGenerics.read(table).project(MetadataColumns.schemaWithRowLineage(table.schema())),
        "id",
        "_row_id",
        "_last_updated_sequence_number");
  }

  private List<String> inPartition(String value) {
    return StoredFile.matching(lake.table(), Expressions.equal("p", value)).stream()
        .map(StoredFile::location)
        .sorted()
        .toList();
  }
}
