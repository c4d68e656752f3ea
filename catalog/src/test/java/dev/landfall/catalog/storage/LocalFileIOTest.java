package dev.landfall.catalog.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.landfall.catalog.Seeds;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(Seeds.class)
class LocalFileIOTest {
  private final RoutingFileIO io = new RoutingFileIO();
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"", "file:", "file://", "file://localhost"})
  void takesLocationsLiterallyAndLeavesNoOtherFile(String scheme) throws IOException {
    String location = scheme + folder + "/new/a b%20é#?/x.txt";
    write(location, "hello");
    assertThat(folder.resolve("new/a b%20é#?/x.txt")).hasContent("hello");
    assertThat(io.newInputFile(location).getLength()).isEqualTo(5);
    assertThat(io.listPrefix(scheme + folder))
        .extracting(FileInfo::location)
        .containsExactly(location);
    io.deleteFiles(List.of(location, location + ".absent"));
    assertThat(io.newInputFile(location).exists()).isFalse();
  }

  @Test
  void createNeverOverwrites() throws IOException {
    write(folder + "/a", "first");
    assertThatThrownBy(() -> write(folder + "/a", "second"))
        .isInstanceOf(AlreadyExistsException.class);
    assertThat(folder.resolve("a")).hasContent("first");
  }

  @Test
  void aMissingFileIsNotFoundAndAMissingFolderIsEmpty() {
    assertThatThrownBy(() -> io.newInputFile(folder + "/a").newStream())
        .isInstanceOf(NotFoundException.class);
    assertThat(io.listPrefix(folder + "/absent")).isEmpty();
  }

  @ParameterizedTest(name = "trial {0}")
  @ValueSource(longs = {1, 2, 3})
  void anyMixOfWritesAndReadsGivesTheSameBytes(long trial) throws IOException {
    Random random = Seeds.random(trial);
    byte[] bytes = new byte[1 << 20];
    random.nextBytes(bytes);
    try (PositionOutputStream out = io.newOutputFile(folder + "/a").create()) {
      while (out.getPos() < bytes.length) {
        out.write(bytes[(int) out.getPos()]);
        int at = (int) out.getPos();
        out.write(bytes, at, Math.min(bytes.length - at, random.nextInt(1 << random.nextInt(20))));
      }
    }
    try (SeekableInputStream in = io.newInputFile(folder + "/a").newStream()) {
      for (int n = 0; n < 200; n++) {
        int at = random.nextInt(bytes.length);
        int length = random.nextInt(1 << random.nextInt(16));
        in.seek(at);
        assertThat(in.read()).isEqualTo(bytes[at] & 0xFF);
        assertThat(in.readNBytes(length))
            .isEqualTo(Arrays.copyOfRange(bytes, at + 1, Math.min(bytes.length, at + 1 + length)));
      }
      in.seek(bytes.length);
      assertThat(in.read()).isEqualTo(-1);
    }
  }

  private void write(String location, String text) throws IOException {
    try (OutputStream out = io.newOutputFile(location).create()) {
      out.write(text.getBytes(UTF_8));
    }
  }
}
