package dev.landfall.daemon.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DocumentedSettingsTest extends ConfigFixture {
  private static final Path REFERENCE = Path.of("../docs/configuration.md");

  @Test
  void theReferenceNamesEverySetting() throws IOException {
    assertThat(Files.readString(REFERENCE))
        .contains(
            Stream.of(ConfigFile.KEYS, TableSection.KEYS, SourceSection.KEYS, FormatSection.KEYS)
                .flatMap(List::stream)
                .map(key -> "`" + key + "`")
                .toList());
  }

  @Test
  void theSamplesInTheReferenceAreValid() throws IOException {
    assertThat(
            Pattern.compile("(?s)```yaml\n(.*?)```").matcher(Files.readString(REFERENCE)).results())
        .isNotEmpty()
        .allSatisfy(sample -> assertThat(load(sample.group(1)).tables()).isNotEmpty());
  }

  @ParameterizedTest
  @ValueSource(strings = {"orders", "change-feed", "exports-with-history", "partition-backfill"})
  void anExampleIsReadyToLoadInAFreshCheckout(String example) {
    SourceConfig source =
        ConfigFile.load(Path.of("../examples", example, "landfall.yaml"), Map.of())
            .tables()
            .get(0)
            .source();

    assertThat(Path.of(source.path())).isNotEmptyDirectory();
    assertThat(source.order()).isEqualTo(SourceConfig.Order.NAME);
    assertThat(source.settle()).isZero();
  }
}
