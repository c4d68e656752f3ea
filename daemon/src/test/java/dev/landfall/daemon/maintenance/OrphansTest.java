package dev.landfall.daemon.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OrphansTest extends UpkeepCase {
  @BeforeEach
  void load() {
    lake.configure(KEEP_NOTHING);
    lake.load("1.csv", "id\n1\n");
  }

  @Test
  void removesOnlyOldUnreachedFilesOfIcebergsKinds() throws IOException {
    lake.configure("maintenance: {orphans-after: 1h}");
    List<Path> orphans =
        List.of(
            plant(Lake.TABLE, "data/p=1/old.parquet"),
            plant(Lake.TABLE, "metadata/00009-torn.metadata.json"),
            plant("db.t__files", "metadata/old.avro"));
    List<Path> spared =
        List.of(
            plant(Lake.TABLE, "data/notes.txt"),
            plant(Lake.TABLE, "exports/old.parquet"),
            Files.createFile(folder(Lake.TABLE).resolve("data/young.parquet")));

    assertThat(maintain().get("orphans_deleted").asInt()).isEqualTo(2);

    assertThat(orphans).noneMatch(Files::exists);
    assertThat(spared).allMatch(Files::exists);
    assertThat(Lake.counts(lake.load("2.csv", "id\n2\n"), "files"))
        .isEqualTo("loaded=1 unchanged=1");
    lake.expect(0, "undo", Lake.TABLE);
    assertThat(lake.rows("id")).containsExactly("1");
  }

  @Test
  void sparesAFileThatTheTableSpellsDifferently() throws IOException {
    DataFile loaded = files().get(0).data();
    Path copy = folder(Lake.TABLE).resolve("data/copy.parquet");
    Files.copy(dev.landfall.catalog.storage.Locations.path(loaded.location()), copy);
    Path link = Files.createSymbolicLink(lake.root.resolve("link"), folder(Lake.TABLE));
    Table table = lake.table();
    table
        .newAppend()
        .appendFile(
            org.apache.iceberg.DataFiles.builder(table.spec())
                .copy(loaded)
                .withPath("file://" + link + "//data/copy.parquet")
                .build())
        .commit();

    maintain();

    assertThat(lake.rows("id")).containsExactly("1", "1");
  }

  @Test
  void sparesATableNestedInItsDataFolder() throws IOException {
    ((SupportsNamespaces) lake.catalog()).createNamespace(Namespace.of("other"));
    otherTableAt("other.inner", folder(Lake.TABLE).resolve("data/inner"));
    Path theirs = plant("other.inner", "data/theirs.parquet");
    Path ours = plant(Lake.TABLE, "data/inner2/ours.parquet");

    maintain();

    assertThat(theirs).exists();
    assertThat(ours).doesNotExist();
    assertThat(lake.table("other.inner").schema().columns()).hasSize(1);
  }

  @Test
  void stopsWhereAnotherTableSharesItsLocation() throws IOException {
    ((SupportsNamespaces) lake.catalog()).createNamespace(Namespace.of("other"));
    otherTableAt("other.twin", folder(Lake.TABLE));
    Path unknown = plant(Lake.TABLE, "data/unknown.parquet");

    maintain();

    assertThat(unknown).exists();
    assertThat(lake.table("other.twin").schema().columns()).hasSize(1);
  }

  @Test
  void sparesAFolderThatANeighbourWritesTo() throws IOException {
    otherTableAt("db.guest", lake.root.resolve("guest"))
        .updateProperties()
        .set(TableProperties.WRITE_DATA_LOCATION, "file:" + folder(Lake.TABLE) + "//data/guest/")
        .commit();
    Path theirs = plant(Lake.TABLE, "data/guest/theirs.parquet");

    maintain();

    assertThat(theirs).exists();
  }

  private Table otherTableAt(String name, Path location) {
    return lake.catalog()
        .buildTable(
            TableIdentifier.parse(name),
            new Schema(Types.NestedField.optional(1, "x", Types.LongType.get())))
        .withLocation(location.toString())
        .create();
  }

  private Path plant(String table, String below) throws IOException {
    Path file = folder(table).resolve(below);
    Files.createDirectories(file.getParent());
    return Files.setLastModifiedTime(Files.createFile(file), FileTime.fromMillis(0));
  }
}
