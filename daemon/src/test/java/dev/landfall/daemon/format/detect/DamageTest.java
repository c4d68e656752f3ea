package dev.landfall.daemon.format.detect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.Seeds;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.NotDataException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Seeds.class)
class DamageTest extends ReadingTest {
  private static final byte[] MARKS = utf8("\"\\,;\t\r\n{}[]: \0é");

  @Test
  void randomDamageGivesRowsOrAReasonAndNeverACrash() throws IOException {
    byte[] csv = utf8("Fees,,\nid,town,fee\n1,\"Malmö, \"\"S\"\"\",2\r\n2, Nîmes ,3\nTotal,,5\n");
    String record = "{\"id\":1,\"s\":\"\\ud83c\\udfa8\\n\",\"o\":{\"k\":[null,true]}}";
    List<Map.Entry<String, byte[]>> files =
        List.of(
            Map.entry("a.csv", csv),
            Map.entry("a.jsonl", utf8((record + "\n").repeat(3))),
            Map.entry("a.json", utf8("[" + record + ",\n\"x\",7,null," + record + "]")),
            Map.entry("a.csv.gz", gzip(csv)),
            Map.entry("a.zip", zip("a.csv", csv)));
    for (int trial = 0; trial < 10_000; trial++) {
      Random random = new Random(Seeds.of(trial) * 0x9e3779b97f4a7c15L);
      var file = files.get(trial % files.size());
      byte[] damaged = damage(file.getValue(), random);
      read.escape = random.nextInt(4) == 0 ? "\\" : null;
      try {
        var result = read.of(file.getKey(), damaged);
        assertThat(result.lines())
            .as("trial %d", trial)
            .isSorted()
            .allMatch(line -> line <= result.facts().lines());
        assertThat(result.rows()).as("trial %d", trial).noneMatch(row -> row.contains("\uFFFD"));
      } catch (RuntimeException e) {
        assertThat(e)
            .as("trial %d", trial)
            .isInstanceOfAny(BadFileException.class, NotDataException.class);
      }
    }
  }

  private static byte[] damage(byte[] whole, Random random) {
    byte[] bytes =
        Arrays.copyOf(
            whole, random.nextInt(4) == 0 ? 1 + random.nextInt(whole.length) : whole.length);
    for (int i = random.nextInt(4); i > 0; i--) {
      bytes[random.nextInt(bytes.length)] =
          random.nextBoolean() ? MARKS[random.nextInt(MARKS.length)] : (byte) random.nextInt();
    }
    return bytes;
  }
}
