package dev.landfall.daemon.format.detect;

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
  void anAccentFarDownDecidesForWindows1252() {
    var result = read.of("a.csv", ("id,v\n" + FILLER + "2,„groß“ für 5 €\n").getBytes(WINDOWS));
    assertThat(result.all().get(200_000).text()).isEqualTo("2|„groß“ für 5 €");
    assertThat(result.notices()).contains("Windows-1252");
  }

  @Test
  void aMixOfEncodingsFailsAtItsLineInEitherOrder() {
    assertFails(
        () -> read.of("a.csv", join(utf8("id,v\n1,é\n" + FILLER), "2,é\n".getBytes(WINDOWS))),
        "line 200003",
        "mixes");
    assertFails(
        () -> read.of("a.csv", join("id,v\n1,é\n".getBytes(WINDOWS), utf8("2,é\n"))),
        "line 3",
        "mixes");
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
  void utf16NeedsNoMarkInAnyScriptButMustBeWhole(String charset) {
    byte[] bytes = ("名前\t番号\n" + "姬痢耗给🎨\t車仏\n".repeat(2000)).getBytes(Charset.forName(charset));
    assertThat(read.of("a.txt", bytes).rows()).hasSize(2000).containsOnly("姬痢耗给🎨|車仏");
    assertFails(() -> read.of("a.txt", Arrays.copyOf(bytes, bytes.length - 1)), "line 2001");
  }

  @Test
  void nulsAfterValuesAreNotUtf16() {
    assertThat(read.csv("a,b\n1,x\0\n").rows()).containsExactly("1|x\0");
  }
}
