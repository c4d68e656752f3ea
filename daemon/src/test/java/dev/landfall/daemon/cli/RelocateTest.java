package dev.landfall.daemon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.open.Catalogs;
import dev.landfall.daemon.Lake;
import dev.landfall.daemon.config.ConfigFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RelocateTest {
  private static final String PLAIN = "tables: {db.t: {source: {path: landing, settle: 0s}}}";

  private Path folder;
  private Lake original;

  @BeforeEach
  void open(@TempDir Path temporary) {
    folder = temporary;
    original = new Lake(folder.resolve("original"));
  }

  @ParameterizedTest
  @CsvSource({"jdbc, 2, -a", "jdbc, 3, -r", "hadoop, 2, -r", "hadoop, 3, -al"})
  void aCopyIsRefusedUntilItStandsAloneWithItsPast(String catalog, int format, String how)
      throws Exception {
    String yaml =
        """
        catalog: {type: %s, warehouse: warehouse}
        tables:
          db.t:
            source: {path: landing, settle: 0s}
            key: id
            format-version: %d
            columns: {id: long}
            maintenance: {auto: false, keep-snapshots: 0s, orphans-after: 0s}
          db.follower: {from: db.t, key: id}
        """
            .formatted(catalog, format);
    original.writeConfig(yaml);
    original.load("1.csv", "id,v\n1,a\n2,a\n3,a\nnone,a\n", 3);
    original.load("2.csv", "id,v\n2,b\n");
    original.expect(0, "tag", "db.t", "second");
    original.load("3.csv", "id,v\n3,c\n");
    Lake copy = copy(how, yaml);
    Map<Path, Integer> before = contents(original);

    copy.land("4.csv", "id,v\n1,d\n".getBytes(UTF_8), 1_700_009_000);
    for (String command :
        List.of(
            "run --once",
            "run",
            "maintain",
            "undo db.t",
            "tag db.t x",
            "approve db.t",
            "reload db.t --all")) {
      Lake.Result refused = copy.expect(2, command.split(" "));
      assertThat(refused.err()).as(command).contains("relocate");
    }
    assertThat(copy.expect(2, "check").out()).contains("relocate");
    copy.expect(0, "status");

    assertThat(copy.expect(0, "relocate", "--json").json().findValuesAsText("table"))
        .contains("db.t", "db.t__files", "db.t__rejects", "db.follower");
    assertThat(copy.expect(0, "relocate", "--json").json()).isEmpty();
    assertThat(Lake.counts(copy.run(), "rows")).isEqualTo("read=1 updated=1");
    assertThat(rows(copy, "db.t", null)).containsExactly("1,d", "2,b", "3,c");
    copy.expect(0, "maintain");
    assertThat(contents(original)).isEqualTo(before);

    Files.move(original.root, folder.resolve("gone"));
    assertThat(rows(copy, "db.t", "second")).containsExactly("1,a", "2,b", "3,a");
    assertThat(rows(copy, "db.t", null)).containsExactly("1,d", "2,b", "3,c");
    assertThat(rows(copy, "db.follower", null)).containsExactly("1,d", "2,b", "3,c");
    assertThat(copy.rejects()).containsExactly("1.csv:5");
    copy.expect(0, "verify");
  }

  @Test
  void aMovedWarehouseSaysSoEvenToReaders() throws IOException {
    original.load("1.csv", "id,v\n1,a\n");
    original.load("2.csv", "id,v\n2,b\n");
    Lake moved = new Lake(Files.move(original.root, folder.resolve("moved")));
    assertThat(moved.expect(2, "run", "--once").err()).contains("was moved", "relocate");
    assertThat(moved.expect(2, "files", "db.t").err()).contains("relocate");
    assertThat(moved.call("query", "select * from db.t").err()).contains("relocate");
    moved.expect(0, "relocate");
    moved.expect(0, "undo", "db.t");
    assertThat(rows(moved, "db.t", null)).containsExactly("1,a");
    assertThat(original.root).doesNotExist();
  }

  @Test
  void aLinkToTheSameFolderIsNoCopy() throws IOException {
    original.load("1.csv", "id,v\n1,a\n");
    Lake linked = new Lake(Files.createSymbolicLink(folder.resolve("link"), original.root));
    linked.load("2.csv", "id,v\n2,b\n");
    assertThat(linked.expect(0, "relocate").out()).contains("Nothing to do");
    assertThat(rows(original, "db.t", null)).containsExactly("1,a", "2,b");
  }

  @Test
  void whatACopyLacksComesFromTheOriginalOrStopsIt() throws Exception {
    original.load("1.csv", "id,v\n1,a\n");
    Lake copy = copy("-r", PLAIN);
    original.load("2.csv", "id,v\n2,b\n");
    Files.write(
        copy.root.resolve("warehouse/catalog.db"),
        Files.readAllBytes(original.root.resolve("warehouse/catalog.db")));
    assertThat(copy.expect(2, "maintain").err()).contains("relocate");

    Path data = original.root.resolve("warehouse/db/t/data");
    Path away = Files.move(data, folder.resolve("away"));
    assertThat(copy.expect(1, "relocate").err()).contains("is missing or cut short");
    Files.move(away, data);
    copy.expect(0, "relocate");
    Files.move(original.root, folder.resolve("gone"));
    assertThat(rows(copy, "db.t", null)).containsExactly("1,a", "2,b");
  }

  @Test
  void aTableOutsideTheWarehouseIsLoadedThereAndMovesIntoACopy() throws Exception {
    Path outside = folder.resolve("outside");
    original
        .catalog()
        .buildTable(
            TableIdentifier.parse("db.t"),
            new Schema(Types.NestedField.optional(1, "id", Types.LongType.get())))
        .withLocation("file://" + outside)
        .create();
    original.close();
    original.load("1.csv", "id,v\n1,a\n");
    original.load("2.csv", "id,v\n2,b\n");
    Lake copy = copy("-r", PLAIN);
    copy.expect(0, "relocate");
    Files.move(outside, folder.resolve("gone"));
    copy.load("3.csv", "id,v\n3,c\n");
    assertThat(rows(copy, "db.t", null)).containsExactly("1,a", "2,b", "3,c");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "catalog: {uri: 'jdbc:sqlite:../shared.db'}|path: landing|catalog.uri",
        "|path: ../drop, after-load: delete|after-load"
      })
  void aCopyThatSharesWithALivingOriginalIsNotRelocated(String top, String source, String named)
      throws Exception {
    String yaml =
        "%s\ntables: {db.t: {source: {%s, settle: 0s}}}".formatted(top == null ? "" : top, source);
    original.writeConfig(yaml);
    original.land("1.csv", "id,v\n1,a\n");
    Files.writeString(
        Files.createDirectory(folder.resolve("drop")).resolve("1.csv"), "id,v\n1,a\n");
    original.run();
    Lake copy = copy("-r", yaml);
    assertThat(copy.expect(2, "relocate").err()).contains(named);
    Files.move(original.root, folder.resolve("retired"));
    copy.expect(0, "relocate");
    assertThat(rows(copy, "db.t", null)).containsExactly("1,a");
  }

  private Lake copy(String how, String yaml) throws Exception {
    Path root = folder.resolve("copy");
    assertThat(
            new ProcessBuilder("cp", how, original.root.toString(), root.toString())
                .start()
                .waitFor())
        .isZero();
    Files.delete(root.resolve("landfall.yaml"));
    Lake copy = new Lake(root);
    copy.writeConfig(yaml);
    return copy;
  }

  private static Map<Path, Integer> contents(Lake lake) throws IOException {
    Map<Path, Integer> hashes = new TreeMap<>();
    try (Stream<Path> all = Files.walk(lake.root.resolve("warehouse"))) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        hashes.put(file, Arrays.hashCode(Files.readAllBytes(file)));
      }
    }
    return hashes;
  }

  private static List<String> rows(Lake lake, String name, String tag) throws IOException {
    Catalog catalog =
        Catalogs.open(ConfigFile.load(lake.root.resolve("landfall.yaml"), Map.of()).catalog());
    try (Closeable closing = (Closeable) catalog) {
      Table table = catalog.loadTable(TableIdentifier.parse(name));
      IcebergGenerics.ScanBuilder scan = IcebergGenerics.read(table);
      return Lake.rows(
          tag == null ? scan : scan.useSnapshot(table.snapshot(tag).snapshotId()), "id", "v");
    }
  }
}
