package dev.landfall.daemon.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class Utf8Test {
  private static final int[] EDGES = {
    0x41, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc1, 0xc2, 0xdf, 0xe0, 0xed, 0xef, 0xf0,
    0xf4, 0xf5
  };

  @Test
  void stopsWhereTheJdksDecoderDoes() {
    for (int seed = 0; seed < 50_000; seed++) {
      Random random = new Random(seed * 0x9e3779b97f4a7c15L);
      byte[] bytes = new byte[random.nextInt(16)];
      Arrays.fill(bytes, (byte) 'a');
      for (int at = random.nextInt(12); at < bytes.length; at++) {
        bytes[at] = (byte) EDGES[random.nextInt(EDGES.length)];
      }
      ByteBuffer decoded = ByteBuffer.wrap(bytes);
      UTF_8.newDecoder().decode(decoded, CharBuffer.allocate(16), true);
      assertThat(Utf8.skipValid(bytes, 0, bytes.length))
          .as("seed %d", seed)
          .isEqualTo(decoded.position());
    }
  }
}
