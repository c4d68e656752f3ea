package dev.landfall.daemon.format.detect;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FuzzReplayTest {
  /** Inputs on which a fuzzer once found a fault, each named after its target first. */
  private static final Path FINDINGS =
      Path.of("src/test/resources/dev/landfall/daemon/format/fuzz");

  @ParameterizedTest
  @EnumSource
  void theSeedsLoad(FuzzTarget target, @TempDir Path folder) throws IOException {
    for (byte[] seed : target.seeds(folder)) {
      assertThat(target.read(seed, folder)).as(new String(seed, ISO_8859_1)).isPositive();
    }
  }

  @ParameterizedTest
  @EnumSource
  void whatTheFuzzerFoundLoadsOrFailsWithoutACrash(FuzzTarget target, @TempDir Path folder)
      throws IOException {
    try (var findings =
        Files.newDirectoryStream(FINDINGS, target.name().toLowerCase(Locale.ROOT) + "-*")) {
      for (Path finding : findings) {
        assertThatCode(() -> target.read(Files.readAllBytes(finding), folder))
            .as(finding.toString())
            .doesNotThrowAnyException();
      }
    }
  }
}
