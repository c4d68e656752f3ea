package dev.landfall.daemon.format.detect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.daemon.config.FormatConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DetectionTest extends ReadingTest {
  @Test
  void documentsAndEmptyFilesAreSkippedUnread() {
    assertSkipped(() -> read.of("README.MD", "a,b\n1,2\n"), ".md");
    assertSkipped(() -> read.of("a.csv.sha256", "a,b\n1,2\n"), ".sha256");
    assertSkipped(() -> read.csv(""), "empty");
    assertThat(read.opens).isZero();
    assertSkipped(() -> read.csv("\uFEFF\n,,\n"), "empty");
    assertSkipped(() -> read.of("a.json", " \n"), "empty");
  }

  @Test
  void contentDecidesWhereTheNameSaysLittle() {
    assertThat(read.of("part-00000", "a,b\n1,2\n").rows()).containsExactly("1|2");
    assertThat(read.of("a.csv.1", "a\n1\n").rows()).containsExactly("1");
    assertThat(read.of("app.log", "{\"a\":1}\n").rows()).containsExactly("1");
    assertThat(read.of("a.txt", "[{\"a\":1}]").rows()).containsExactly("1");
    assertSkipped(
        () -> read.of("LICENSE", "Use it, if you like.\nNo warranty.\n"), "no known format");
    assertSkipped(() -> read.of("a.dat", new byte[100]), "binary");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ORCID", "PAR1", "BZh9", "[id]", "PK"})
  void aHeaderThatStartsLikeASignatureIsText(String name) {
    assertThat(read.csv(name + ",b\n1,2\n").names()).containsExactly(name, "b");
  }

  @Test
  void aFileThatIsNotWhatItsNamePromisesFails() {
    assertFails(() -> read.csv("<!DOCTYPE html>\n<p>Sign in, please\n"), "HTML");
    assertFails(() -> read.of("a.parquet", "a,b\n1,2\n"), "not parquet");
  }

  @Test
  void aConfiguredTypeGoesBeforeNameAndContent() {
    read.type = FormatConfig.Kind.CSV;
    assertThat(read.of("a.out", "{\"a\"}\n1\n").rows()).containsExactly("1");
    assertFails(() -> read.of("a.avro", "Obj\1"), "format.type");
  }
}
