package dev.landfall.daemon.format.detect;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import dev.landfall.daemon.format.Limits;
import dev.landfall.daemon.format.archive.Compression;
import dev.landfall.daemon.format.archive.Expansion;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LimitsTest extends ReadingTest {
  private static byte[] repeated(String start, String piece, int megabytes) {
    byte[][] frames = new byte[megabytes + 1][];
    Arrays.fill(frames, Zstd.compress(utf8(piece.repeat((1 << 20) / piece.length()))));
    frames[0] = Zstd.compress(utf8(start));
    return join(frames);
  }

  @Test
  void aFieldMayHaveSixteenMegabytesAndNoMore() {
    String field = "x".repeat(Limits.FIELD_BYTES);
    assertThat(read.csv("id,v\n1," + field + "\n").all().get(0).cells().get("v").length())
        .isEqualTo(field.length());
    assertFails(() -> read.csv("id,v\n1,x" + field + "\n"), "line 2", "16 MB");
    assertFails(() -> read.of("a.jsonl", "{}\n{\"v\":\"x" + field + "\"}\n"), "line 2", "16 MB");
  }

  @Test
  void anEndlessFieldFailsLongBeforeItsEnd() {
    assertFails(() -> read.of("a.csv.zst", repeated("id,v\n1,", "x", 900)), "16 MB");
    assertFails(() -> read.of("a.csv.zst", repeated("id,v\n1,\"", "x\n", 900)), "unclosed quote");
    assertFails(() -> read.of("a.json.zst", repeated("[{\"v\":\"", "x", 900)), "32 MB");
  }

  @Test
  void expansionIsBounded() {
    InputStream bomb = new ByteArrayInputStream(repeated("", "x", 1025));
    assertFails(
        () ->
            Compression.ZSTD
                .unpack(bomb, new Expansion(50_000))
                .transferTo(OutputStream.nullOutputStream()),
        "1,000-fold");
  }

  @Test
  void theWidestTableComesInSmallBatchesAndAWiderOneFails() {
    String header =
        IntStream.range(0, Limits.COLUMNS).mapToObj(n -> "c" + n).collect(Collectors.joining(","));
    read.pad = true;
    read.skipRows = 0;
    assertThat(read.csv(header + ",,,\n" + "1\n".repeat(100)).largestBatch()).isEqualTo(64);
    assertFails(() -> read.csv(header + ",more\n"), "line 1", "4,096");
    assertFails(
        () -> read.of("a.jsonl", ("{\"" + header + ",more\":1}").replace(",", "\":1}\n{\"")),
        "line 4097",
        "4,096");
  }

  @Test
  void nestingIsBounded() {
    IntFunction<String> nested =
        depth -> "{\"v\":" + "[".repeat(depth - 1) + "]".repeat(depth - 1) + "}\n";
    assertThat(read.of("a.jsonl", nested.apply(100)).rows()).hasSize(1);
    assertFails(() -> read.of("a.jsonl", nested.apply(101)), "line 1", "100 levels");
    assertFails(() -> read.of("a.json", "[" + nested.apply(100_000) + "]"), "100 levels");
  }
}
