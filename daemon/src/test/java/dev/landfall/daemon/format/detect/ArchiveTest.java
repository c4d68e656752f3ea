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
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Test;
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
  @ValueSource(strings = {"gz", "zstd", "bzip2", "xz"})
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
  @ValueSource(strings = {"gz", "zstd", "bzip2", "xz", "zip"})
  void aCutOrTrailingBytesFailTheFile(String codec) throws IOException {
    byte[] whole = pack(codec, TEXT);
    for (int length : new int[] {10, whole.length / 2, whole.length - 9, whole.length - 1}) {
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
    assertSkipped(() -> read.of("a.zip", zip("a.pdf", "x")), "without data");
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
