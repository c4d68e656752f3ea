package dev.landfall.daemon.format.binary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.landfall.catalog.Seeds;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.Content;
import dev.landfall.daemon.source.FileChangedException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Random;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for all three formats. */
@ExtendWith(Seeds.class)
class BinaryFormatsTest {
  private final Samples samples;

  BinaryFormatsTest(@TempDir Path folder) {
    samples = new Samples(folder);
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "avro", "orc"})
  void aFileCutAnywhereFails(String format) throws IOException {
    Path file = sample(format);
    byte[] whole = Files.readAllBytes(file);
    for (int length = whole.length - 1; length > 0; length--) {
      Files.write(file, Arrays.copyOf(whole, length));
      // An Avro file that ends with its header is complete, and empty.
      if (!format.equals("avro")
          || !Arrays.equals(
              whole, Math.max(0, length - 16), length, whole, whole.length - 16, whole.length)) {
        assertThatThrownBy(() -> Loaded.from(file), "cut to %d", length)
            .isInstanceOf(BadFileException.class);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "avro", "orc"})
  void damageAnywhereRaisesNothingButABadFile(String format) throws IOException {
    Path file = sample(format);
    byte[] whole = Files.readAllBytes(file);
    int refused = 0;
    for (int trial = 0; trial < 300; trial++) {
      Random random = Seeds.random(trial);
      byte[] damaged = whole.clone();
      damaged[random.nextInt(whole.length)] = (byte) random.nextInt();
      Files.write(file, damaged);
      Throwable thrown = catchThrowable(() -> Loaded.from(file));
      if (thrown != null) {
        assertThat(thrown).as("trial %d", trial).isInstanceOf(BadFileException.class);
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(50);
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "avro", "orc"})
  void aFailingSourceIsNotBlamedOnTheFile(String format) throws IOException {
    Path file = sample(format);
    FileChangedException changed = new FileChangedException("a");
    IOException broken = new IOException("connection reset");

    assertThatThrownBy(() -> Loaded.from(file, failing(changed))).isSameAs(changed);
    assertThatThrownBy(() -> Loaded.from(file, failing(broken)))
        .isInstanceOf(UncheckedIOException.class)
        .hasCause(broken);
  }

  private static Content failing(Exception failure) {
    return new Content() {
      @Override
      public String path() {
        return "a";
      }

      @Override
      public long size() {
        return 10 << 20;
      }

      @Override
      public InputStream open() throws IOException {
        return Channels.newInputStream(openRanges());
      }

      @Override
      public SeekableByteChannel openRanges() throws IOException {
        if (failure instanceof IOException checked) {
          throw checked;
        }
        throw (RuntimeException) failure;
      }
    };
  }

  private Path sample(String format) throws IOException {
    return switch (format) {
      case "parquet" ->
          samples.parquet("repeated int32 n;", 20, (group, row) -> group.add("n", row));
      case "avro" ->
          samples.avro(
              "{'type':'array','items':'int'}", "deflate", Collections.nCopies(20, "[1,2]"));
      default ->
          samples.orc(
              "struct<n:int>",
              options -> options,
              20,
              (columns, row) -> ((LongColumnVector) columns[0]).vector[row] = row);
    };
  }
}
