package dev.landfall.daemon.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.landfall.catalog.error.UsageException;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalSourceTest extends SourceContract {
  @Override
  protected void start() {}

  @Override
  protected String address(String path) {
    return disk + "/" + testFolder + "/" + path;
  }

  @Override
  protected Map<String, String> options() {
    return Map.of();
  }

  @Override
  protected Closeable outage() throws IOException {
    Files.move(onDisk("in"), onDisk("unmounted"));
    return () -> Files.move(onDisk("unmounted"), onDisk("in"));
  }

  @Test
  void aReplacementOfTheSameSizeAndTimeIsAnotherVersion() throws IOException {
    SourceFile before = listed("a.csv");
    put("draft", "other");
    Files.setLastModifiedTime(onDisk("draft"), Files.getLastModifiedTime(onDisk("in/a.csv")));
    Files.move(onDisk("draft"), onDisk("in/a.csv"), StandardCopyOption.ATOMIC_MOVE);
    assertThatThrownBy(() -> source.open(before)).isInstanceOf(FileChangedException.class);
  }

  @Test
  void eachFileOfALargeFolderIsListedWithItsOwnSize() throws IOException {
    Path folder = Files.createDirectory(onDisk("in/many"));
    for (int size = 0; size < 4500; size++) {
      Files.write(folder.resolve(size + ".csv"), new byte[size]);
    }
    assertThat(list(source).values())
        .filteredOn(file -> file.path().startsWith("many/"))
        .hasSize(4500)
        .allSatisfy(file -> assertThat(file.path()).isEqualTo("many/" + file.size() + ".csv"));
  }

  @Test
  void linksAreFollowedOutOfTheSourceOnlyOnRequestAndNeverInLoops() throws IOException {
    put("outside/b.csv", "private");
    Map<String, String> links =
        Map.of(
            "near.csv",
            "a.csv",
            "far.csv",
            "../outside/b.csv",
            "folder",
            "../outside",
            "loop",
            ".",
            "dangling",
            "none",
            "self",
            "self");
    for (Map.Entry<String, String> link : links.entrySet()) {
      Files.createSymbolicLink(onDisk("in/" + link.getKey()), Path.of(link.getValue()));
    }

    Map<String, String> strict = contents(source);
    assertThat(strict).hasSize(7).containsEntry("near.csv", "first");
    assertThat(List.of("far.csv", "folder"))
        .allMatch(name -> strict.get(name).contains("out of the source"));
    assertThat(List.of("dangling", "self"))
        .allMatch(name -> strict.get(name).contains("link to nothing"));
    assertThatThrownBy(() -> source.open(listed("far.csv")))
        .isInstanceOf(UnreadableFileException.class);

    assertThat(contents(open(address("in"), options(), true)))
        .containsOnlyKeys("a.csv", "near.csv", "far.csv", "folder/b.csv", "dangling", "self")
        .contains(entry("far.csv", "private"), entry("folder/b.csv", "private"));
  }

  @Test
  void aMovedLinkIsArchivedAsAFileAndItsTargetStays() throws IOException {
    Files.createSymbolicLink(onDisk("in/link.csv"), Path.of("a.csv"));
    source.move(listed("link.csv"), address("done"));
    assertThat(onDisk("done/link.csv")).hasContent("first");
    assertThat(contents(source)).containsOnlyKeys("a.csv");
  }

  @Test
  void aPipeIsRefusedUnopened() throws Exception {
    assertThat(new ProcessBuilder("mkfifo", address("in/pipe.csv")).start().waitFor()).isZero();
    assertThat(listed("pipe.csv").refusal()).contains("not a regular file");
  }

  @Test
  void filesAndFoldersMayVanishDuringAListing() throws IOException {
    put("in/b.csv", "second");
    List<SourceFile> seen = new ArrayList<>();
    source.list(
        folder -> true,
        file -> {
          seen.add(file);
          assertThat(
                  onDisk(file.path().equals("a.csv") ? "in/b.csv" : "in/a.csv").toFile().delete())
              .isTrue();
        });
    assertThat(seen).hasSize(1);

    Files.createDirectory(onDisk("in/x"));
    source.list(folder -> onDisk("in/x").toFile().delete(), seen::add);
    assertThat(seen).hasSize(2);
  }

  @Test
  void foldersThatAreNotWantedAreNotEntered() throws IOException {
    put("in/x/y/b.csv", "second");
    List<SourceFile> seen = new ArrayList<>();
    source.list(folder -> !folder.equals("x/y"), seen::add);
    assertThat(seen).extracting(SourceFile::path).containsExactly("a.csv");
  }

  @Test
  void namesThatAreNotUtf8AreSpelledOutAndRead() throws IOException {
    assumeThat(System.getProperty("os.name")).isEqualTo("Linux");
    Files.writeString(Path.of(URI.create(onDisk("in").toUri() + "caf%E9.csv")), "one");
    Files.writeString(Path.of(URI.create(onDisk("in").toUri() + "caf%E8.csv")), "two");
    assertThat(contents(source))
        .contains(entry("caf\\xE9.csv", "one"), entry("caf\\xE8.csv", "two"));

    put("in/caf\\xE9.csv", "look-alike");
    assertThat(contents(source)).hasSize(4).containsEntry("caf\\xE9.csv", "look-alike");
  }

  @Test
  void aMoveThatWasCutShortIsFinishedWithoutASecondCopy() throws IOException {
    SourceFile file = listed("a.csv");
    Files.createLink(Files.createDirectory(onDisk("done")).resolve("a.csv"), onDisk("in/a.csv"));
    source.move(file, address("done"));
    assertThat(onDisk("in")).isEmptyDirectory();
    assertThat(contents(open(address("done"), options()))).containsOnly(entry("a.csv", "first"));
  }

  @Test
  void movesAcrossFileSystemsAndKeepsTheTime() throws IOException {
    assumeThat(Path.of("/dev/shm")).isDirectory().isWritable();
    Path other = Files.createTempDirectory(Path.of("/dev/shm"), "landfall");
    SourceFile file = listed("a.csv");
    try {
      source.move(file, other.toString());
      assertThat(onDisk("in")).isEmptyDirectory();
      Source archive = open(other.toString(), options());
      assertThat(contents(archive)).containsOnly(entry("a.csv", "first"));
      assertThat(list(archive).get("a.csv").modifiedMicros()).isEqualTo(file.modifiedMicros());
    } finally {
      Files.deleteIfExists(other.resolve("a.csv"));
      Files.delete(other);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "http://127.0.0.1/in, starts with s3://",
    "s3://key:hunter2@bucket/in, s3.secret-access-key",
    "sftp://127.0.0.1/in, needs a user",
    "sftp://me:hunter2/x@127.0.0.1/in, %2F",
    "ftp:///in, no host"
  })
  void aWrongAddressIsRefusedWithoutItsPassword(String address, String hint) {
    assertThatThrownBy(() -> open(address, Map.of()))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining(hint)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aStoreWithoutItsConnectorIsExplained() {
    assertThatThrownBy(() -> list(open("gs://bucket/in", Map.of("fs.gs.impl", "absent.Connector"))))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("connector for gs://");
  }
}
