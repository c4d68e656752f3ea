package dev.landfall.daemon.modes;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.landfall.catalog.scan.StoredFile;
import dev.landfall.daemon.Lake;
import dev.landfall.daemon.LakeTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A load costs what changed, not what the table holds. */
class CostTest extends LakeTest {
  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aChangeBatchReadsNoDataFile(int format) throws IOException {
    lake.configure("key: id, sequence-by: at, cdc: {op-column: op}, format-version: " + format);
    lake.load("1.csv", "op,id,at,v\nI,1,5,a\nI,2,5,b\nI,3,5,c\nI,4,5,d\n");
    Path data = Path.of(dataFiles().iterator().next().replaceFirst("^file:", ""));
    Path hidden = Files.move(data, lake.root.resolve("hidden"));

    JsonNode summary =
        lake.load("2.csv", "op,id,at,v\nU,1,6,x\nD,2,6,\nU,3,4,x\nU,4,5,d\nI,5,1,e\n");

    Files.move(hidden, data);
    assertThat(Lake.counts(summary, "rows"))
        .isEqualTo("read=5 inserted=1 updated=1 deleted=1 unchanged=1 stale=1");
    assertThat(lake.rows("id", "v")).containsExactly("1,x", "3,c", "4,d", "5,e");
  }

  @Test
  void anExportThatDiffersInOnePercentWritesOnePercent() {
    lake.configure("mode: mirror, key: id");
    lake.load("1.csv", export(id -> "old"));

    lake.load("2.csv", export(id -> id % 100 == 0 ? "new" : "old"));

    assertThat(lake.table().currentSnapshot().summary())
        .containsEntry("added-records", "50")
        .containsEntry("added-position-deletes", "50");
    assertThat(lake.rows("v")).hasSize(5000).filteredOn("new"::equals).hasSize(50);
  }

  @Test
  void aDecimalThatGainsDigitsLeavesEqualRowsUnchanged() {
    lake.configure("mode: mirror, key: id, columns: {v: 'decimal(10,2)'}");
    lake.load("1.csv", "id,v\n1,-1.50\n2,3.00\n");
    lake.configure("mode: mirror, key: id, columns: {v: 'decimal(30,2)'}");

    assertThat(Lake.counts(lake.load("2.csv", "id,v\n1,-1.50\n2,4.00\n"), "rows"))
        .isEqualTo("read=2 updated=1 unchanged=1");
  }

  @Test
  void copyOnWriteRewritesOnlyTheFilesWithChangedRows() {
    lake.configure("key: id, write: copy-on-write");
    lake.load("1.csv", "id,v\n1,a\n2,b\n");
    List<String> first = dataFiles();
    lake.load("2.csv", "id,v\n3,c\n4,d\n");

    lake.load("3.csv", "id,v\n1,a\n3,x\n");

    assertThat(dataFiles()).containsAll(first);
    assertThat(lake.rows("id", "v")).containsExactly("1,a", "2,b", "3,x", "4,d");
  }

  private List<String> dataFiles() {
    return StoredFile.all(lake.table()).stream().map(StoredFile::location).toList();
  }

  private static String export(IntFunction<String> value) {
    return IntStream.range(0, 5000)
        .mapToObj(id -> id + "," + value.apply(id) + "\n")
        .collect(Collectors.joining("", "id,v\n", ""));
  }
}
