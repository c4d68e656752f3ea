package dev.landfall.daemon.format.detect;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.Charset;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EncodingTest extends ReadingTest {
  private static final Charset WINDOWS = Charset.forName("windows-1252");
  private static final String FILLER = "1,plain text\n".repeat(200_000);

  @Test
  void anAccentFarDownFailsWithItsLineItsBytesAndTheSetting() {
    byte[] bytes = ("id,v\n" + FILLER + "2,für 5 €\n").getBytes(WINDOWS);
    assertFails(() -> read.of("a.csv", bytes), "line 200002", "FC 72", "format.encoding");
    assertFails(() -> read.of("export", bytes), "line 200002", "format.encoding");
    read.encoding = WINDOWS;
    assertThat(read.of("a.csv", bytes).all().get(200_000).text()).isEqualTo("2|für 5 €");
  }

  @Test
  void charactersSurviveTheEdgesOfReadsAndACutOneFails() {
    byte[] bytes = utf8("id,v\n" + "1,é車🎨\n".repeat(400_000) + "2,🎨");
    assertThat(read.of("a.csv", bytes).rows()).hasSize(400_001).containsOnly("1|é車🎨", "2|🎨");
    assertFails(
        () -> read.of("a.csv", Arrays.copyOf(bytes, bytes.length - 1)), "line 400002", "F0 9F 8E ");
  }

  @Test
  void bytesOfNoKnownEncodingFailUntilItIsNamed() {
    Charset japanese = Charset.forName("Shift_JIS");
    byte[] bytes = "id,v\n1,表、車\n".getBytes(japanese);
    assertFails(() -> read.of("a.csv", bytes), "line 2", "format.encoding");
    read.encoding = japanese;
    assertThat(read.of("a.csv", bytes).rows()).containsExactly("1|表、車");
    assertThat(read.csv("\uFEFFid,v\n1,é\n").rows()).containsExactly("1|é");
    read.encoding = UTF_8;
    assertFails(() -> read.of("a.csv", bytes), "line 2", "not valid UTF-8");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16LE", "UTF-16BE"})
  void utf16WithoutAMarkMustBeNamedAndWhole(String charset) {
    byte[] bytes = ("名前\t番号\n" + "姬痢耗给🎨\t車仏\n".repeat(2000)).getBytes(Charset.forName(charset));
    assertFails(() -> read.of("a.txt", bytes), "line 1", "format.encoding");
    assertFails(
        () -> read.of("a.csv", "id,v\n1,2\n".getBytes(Charset.forName(charset))),
        "69 00",
        "format.encoding");
    read.encoding = UTF_16;
    assertThat(read.of("a.txt", bytes).rows()).hasSize(2000).containsOnly("姬痢耗给🎨|車仏");
    assertFails(() -> read.of("a.txt", Arrays.copyOf(bytes, bytes.length - 1)), "line 2001");
  }

  @Test
  void nulsAfterValuesAreNotUtf16() {
    assertThat(read.csv("a,b\n1,x\0\n").rows()).containsExactly("1|x\0");
  }
}
