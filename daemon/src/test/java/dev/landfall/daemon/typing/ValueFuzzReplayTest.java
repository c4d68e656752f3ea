package dev.landfall.daemon.typing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ValueFuzzReplayTest {
  /** Inputs on which a fuzzer once found a fault, each named after its target first. */
  private static final Path FINDINGS =
      Path.of("src/test/resources/dev/landfall/daemon/format/fuzz");

  @ParameterizedTest
  @EnumSource
  void theSeedsAreNotText(ValueFuzzTarget target) {
    for (byte[] seed : target.seeds()) {
      assertThat(target.read(seed))
          .as(new String(seed, UTF_8))
          .isNotEqualTo(Types.StringType.get());
    }
  }

  @ParameterizedTest
  @EnumSource
  void whatTheFuzzerFoundIsReadWithoutAFault(ValueFuzzTarget target) throws IOException {
    try (var findings =
        Files.newDirectoryStream(FINDINGS, target.name().toLowerCase(Locale.ROOT) + "-*")) {
      for (Path finding : findings) {
        assertThatCode(() -> target.read(Files.readAllBytes(finding)))
            .as(finding.toString())
            .doesNotThrowAnyException();
      }
    }
  }
}
