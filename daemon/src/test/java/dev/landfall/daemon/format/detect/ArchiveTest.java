package dev.landfall.daemon.format.detect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.landfall.daemon.format.archive.Compression;
import dev.landfall.daemon.format.archive.Expansion;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.compress.archivers.ArchiveEntry;
import org.apache.commons.compress.archivers.ArchiveOutputStream;
import org.apache.commons.compress.archivers.ArchiveStreamFactory;
import org.apache.commons.compress.archivers.sevenz.SevenZArchiveEntry;
import org.apache.commons.compress.archivers.sevenz.SevenZOutputFile;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.compress.compressors.lz4.BlockLZ4CompressorOutputStream;
import org.apache.commons.compress.compressors.snappy.SnappyCompressorOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchiveTest extends ReadingTest {
  private static final String TEXT =
      "id,v\n" + IntStream.range(0, 500).mapToObj(n -> n + ",b\n").collect(Collectors.joining());

  private static byte[] pack(String codec, String text) throws IOException {
    if (codec.equals("zip")) {
      return zip("inner.csv", text);
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out =
        new CompressorStreamFactory().createCompressorOutputStream(codec, bytes)) {
      out.write(utf8(text));
    }
    return bytes.toByteArray();
  }

  @ParameterizedTest
  @ValueSource(strings = {"gz", "zstd", "bzip2", "xz", "deflate", "lz4-framed", "snappy-framed"})
  void everyMemberIsReadWhateverTheName(String codec) throws IOException {
    var result =
        read.of("a.CSV", join(pack(codec, TEXT.substring(0, 31)), pack(codec, TEXT.substring(31))));
    assertThat(read.opens).isOne();
    assertThat(result.rows()).isEqualTo(read.csv(TEXT).rows());
    assertThat(result.facts().appendable()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"gz", "zstd", "bzip2", "xz"})
  void aCutAnywhereInALaterMemberFailsTheFile(String codec) throws IOException {
    byte[] first = pack(codec, TEXT);
    byte[] second = pack(codec, "500,b\n501,b\n");
    for (int length = 1; length < second.length; length++) {
      byte[] cut = join(first, Arrays.copyOf(second, length));
      assertFails(() -> read.of("a.csv", cut), "cut off");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "gz",
        "zstd",
        "bzip2",
        "xz",
        "zip",
        "lzma",
        "deflate",
        "lz4-framed",
        "snappy-framed"
      })
  void aCutOrTrailingBytesFailTheFile(String codec) throws IOException {
    byte[] whole = pack(codec, TEXT);
    for (int length : new int[] {11, whole.length / 2, whole.length - 9, whole.length - 1}) {
      assertFails(() -> read.of("a.csv.gz", Arrays.copyOf(whole, length)), "cut off");
    }
    assertFails(() -> read.of("a.csv.gz", join(whole, utf8("7,more\n"))), "cut off");
    assertFails(() -> read.of("a.csv.gz", join(whole, Arrays.copyOf(whole, 3))), "cut off");
  }

  @Test
  void aZipsEntriesAreOneFileWithRisingLines() throws IOException {
    var result =
        read.of(
            "a.zip",
            zip(
                "1.csv",
                "id\n1\n",
                "__MACOSX/._1.csv",
                "junk",
                "README.md",
                "# x",
                "d/2.csv.gz",
                gzip(utf8("v;id\nb;2\nc\n")),
                "3.jsonl",
                "{\"id\":3}"));
    assertThat(result.rows()).containsExactly("1", "b|2", "3");
    assertThat(result.lines()).containsExactly(2L, 4L, 5L, 6L);
    assertThat(result.rejects().get(0).defect()).startsWith("d/2.csv.gz, line 3");
    assertThat(result.notices()).contains("README.md");
    assertThat(result.facts().unread()).containsExactly("README.md");
    assertSkipped(() -> read.of("a.zip", zip("a.pdf", "x")), "without data");
  }

  private static <E extends ArchiveEntry> byte[] archive(
      String format, Path folder, String... entries) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ArchiveOutputStream<E> out =
        new ArchiveStreamFactory().createArchiveOutputStream(format, bytes)) {
      for (int i = 0; i < entries.length; i += 2) {
        out.putArchiveEntry(
            out.createArchiveEntry(
                Files.writeString(folder.resolve("entry"), entries[i + 1]), entries[i]));
        out.write(utf8(entries[i + 1]));
        out.closeArchiveEntry();
      }
    }
    return bytes.toByteArray();
  }

  @ParameterizedTest
  @ValueSource(strings = {"tar", "cpio", "ar"})
  void otherArchivesAreReadAsAZipIs(String format, @TempDir Path folder) throws IOException {
    byte[] bytes =
        archive(
            format,
            folder,
            "1.csv",
            "id\n1\n",
            "a.md",
            "# x",
            "_2.csv",
            "id\n2\n",
            "3.jsonl",
            "{\"id\":3}");
    var result = read.of("a", gzip(bytes));
    assertThat(result.rows()).containsExactly("1", "3");
    assertThat(result.facts().unread()).containsExactly("a.md", "_2.csv");
    assertFails(
        () -> read.of("a", archive("tar", folder, "1.csv", TEXT, "1.csv", TEXT)), "two entries");
    assertFails(
        () -> read.of("a", Arrays.copyOf(archive(format, folder, "1.csv", TEXT), 2000)), "cut off");
  }

  @Test
  void aTarThatIsCutBetweenEntriesOrGoesOnFails(@TempDir Path folder) throws IOException {
    byte[] tar = archive("tar", folder, "_day=1/a.csv", "id\n1\n", "b.csv", "id\n2\n");
    assertThat(read.of("a.tar", tar).rows()).containsExactly("1", "2");
    for (int length = 512; length <= tar.length - 1024; length += 256) {
      byte[] cut = Arrays.copyOf(tar, length);
      assertFails(() -> read.of("a.tar", cut), "cut off");
    }
    assertFails(() -> read.of("a.tar", join(tar, tar)), "follow its end");
  }

  @Test
  void aSevenZipIsRead(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("a.7z");
    try (SevenZOutputFile out = new SevenZOutputFile(file.toFile())) {
      for (String name : List.of("a.md", "a.csv")) {
        SevenZArchiveEntry entry = new SevenZArchiveEntry();
        entry.setName(name);
        out.putArchiveEntry(entry);
        out.write(utf8(TEXT));
        out.closeArchiveEntry();
      }
    }
    byte[] bytes = Files.readAllBytes(file);
    assertThat(read.of("a.7z", bytes).rows()).hasSize(500);
    assertFails(() -> read.of("a.7z", Arrays.copyOf(bytes, bytes.length - 5)), "cut off");
  }

  @ParameterizedTest
  @ValueSource(strings = {"snappy", "lz4"})
  void hadoopsBlocksAreKnownByTheFilesEnding(String codec) throws IOException {
    ByteArrayOutputStream block = new ByteArrayOutputStream();
    try (OutputStream out =
        codec.equals("lz4")
            ? new BlockLZ4CompressorOutputStream(block)
            : new SnappyCompressorOutputStream(block, TEXT.length())) {
      out.write(utf8(TEXT));
    }
    byte[] one =
        join(
            ByteBuffer.allocate(8).putInt(TEXT.length()).putInt(block.size()).array(),
            block.toByteArray());
    assertThat(read.of("a.csv." + codec, join(one, one)).rows()).hasSize(1000);
    for (int cut = 1; cut < 30; cut++) {
      byte[] bytes = join(one, Arrays.copyOf(one, cut));
      assertFails(() -> read.of("a.csv." + codec, bytes), "cut off");
    }
    assertThat(read.of("a.csv." + codec, TEXT).rows()).hasSize(500);
  }

  @Test
  void aZipWithAWrongChecksumOrASecondArchiveFails() throws IOException {
    byte[] archive = zip("a.csv", TEXT);
    assertFails(() -> read.of("a.zip", join(archive, archive)), "directory");
    archive[archive.length - 22 - "a.csv".length() - 30] ^= 1;
    assertFails(() -> read.of("a.zip", archive), "a.csv", "checksum");
  }

  @Test
  void aNestedArchiveLeavesNoScratchFile() throws IOException {
    assertThat(read.of("a.zip.gz", gzip(zip("a.csv", TEXT))).rows()).hasSize(500);
    assertFails(() -> read.of("a.parquet.gz", gzip(utf8("PAR1\0\1\2 cut off"))), "Parquet");
    assertThat(read.scratch()).isEmptyDirectory();
  }

  @Test
  void aFaultOfTheSourceIsNotBlamedOnTheFile() throws IOException {
    InputStream closed = InputStream.nullInputStream();
    closed.close();
    byte[] packed = pack("gz", TEXT);
    InputStream failing = new SequenceInputStream(new ByteArrayInputStream(packed, 0, 600), closed);
    assertThatThrownBy(() -> Compression.GZIP.unpack(failing, new Expansion(600)).readAllBytes())
        .isInstanceOf(UncheckedIOException.class);
  }
}
