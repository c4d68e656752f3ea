package dev.landfall.daemon.format.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.landfall.catalog.Seeds;
import dev.landfall.daemon.config.FormatConfig;
import dev.landfall.daemon.format.grid.Grid;
import dev.landfall.daemon.format.text.TextWindow;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Seeds.class)
class TokenizerTest {
  private static final String[] PIECES = {
    "a",
    "Bc",
    "1.2",
    "é",
    "姬",
    "🎨",
    " ",
    "\t",
    ",",
    ";",
    "|",
    "\"",
    "\n",
    "\r\n",
    "\r",
    "long enough for two words"
  };
  private static final String[] LINE_ENDS = {"\n", "\r\n", "\r"};

  private record Row(long line, List<String> fields) {}

  @Test
  void agreesWithFastCsvWhereverTheWindowEnds() {
    for (int trial = 0; trial < 1500; trial++) {
      Random random = Seeds.random(trial);
      String delimiter = pick(random, ",", ";", "\t", "|", "||", "¦");
      List<String> raws = records(random, delimiter);
      StringBuilder text = new StringBuilder();
      raws.forEach(raw -> text.append(raw).append(pick(random, LINE_ENDS)));
      String csv = random.nextBoolean() ? text.toString() : text + "z" + delimiter + "\"end\"";

      List<Row> expected = new ArrayList<>();
      for (CsvRecord record :
          CsvReader.builder()
              .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
              .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
              .fieldSeparator(delimiter.length() > 1 ? '~' : delimiter.charAt(0))
              .ofCsvRecord(delimiter.length() > 1 ? csv.replace(delimiter, "~") : csv)) {
        expected.add(
            new Row(
                record.getStartingLineNumber(),
                record.getFields().stream().map(f -> f.replace("~", delimiter)).toList()));
      }
      assertThat(tokenize(csv, delimiter, 8 + random.nextInt(60)))
          .as("trial %d", trial)
          .isEqualTo(expected);
    }
  }

  private static List<String> records(Random random, String delimiter) {
    List<String> records = new ArrayList<>();
    for (int row = random.nextInt(12); row >= 0; row--) {
      List<String> fields = new ArrayList<>();
      for (int i = 2 + random.nextInt(12); i > 0; i--) {
        fields.add(field(random, delimiter));
      }
      // A row of empty fields is blank here, and a record to FastCSV.
      boolean blank = fields.stream().allMatch(field -> field.isEmpty() || field.equals("\"\""));
      records.add(blank ? "" : String.join(delimiter, fields));
    }
    return records;
  }

  private static String field(Random random, String delimiter) {
    StringBuilder value = new StringBuilder();
    for (int i = random.nextInt(5); i > 0; i--) {
      value.append(pick(random, PIECES));
    }
    String text = value.toString();
    boolean plain =
        text.chars().noneMatch(c -> ("\"\r\n" + delimiter).indexOf(c) >= 0)
            && text.equals(text.strip());
    return plain && random.nextInt(4) > 0 ? text : '"' + text.replace("\"", "\"\"") + '"';
  }

  private static List<Row> tokenize(String csv, String delimiter, int capacity) {
    TextWindow text =
        new TextWindow(new ByteArrayInputStream(csv.getBytes(UTF_8)), UTF_8, 0, capacity);
    Grid grid = new Grid();
    Tokenizer tokenizer =
        new Tokenizer(text, new Dialect(delimiter, "\"", FormatConfig.DEFAULT, false), grid);
    List<Row> rows = new ArrayList<>();
    while (!text.exhausted()) {
      if (!tokenizer.readRecord()) {
        text.extend();
      } else if (grid.rows() > 0) {
        grid.setBuffer(text.bytes());
        rows.add(new Row(grid.line(0), grid.texts(0)));
        grid.clear();
      }
    }
    return rows;
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
