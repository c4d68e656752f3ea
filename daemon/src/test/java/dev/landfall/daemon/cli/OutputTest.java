package dev.landfall.daemon.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.landfall.catalog.error.OutageException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutputTest {
  private final StringWriter text = new StringWriter();
  private final PrintWriter out = new PrintWriter(text);

  @Test
  void alignsColumnsAndEscapesControls() {
    new Output(out, false)
        .table(
            List.of("path", "size", "reason"),
            rows -> {
              rows.add("a\n\u001b[0m", 5, null);
              rows.add("東京.csv", 12345, "bad");
            });

    assertThat(text.toString().lines())
        .containsExactly(
            "path           size  reason", "a\\n\\u001b[0m      5", "東京.csv      12345  bad");
  }

  @Test
  void jsonKeepsEveryValueAsItIs() {
    Map<String, Object> object = new LinkedHashMap<>();
    object.put(
        "é",
        Arrays.asList(
            "\"\n",
            null,
            true,
            Long.MAX_VALUE,
            new BigDecimal("1E+3"),
            Double.NaN,
            Instant.EPOCH,
            new byte[] {10}));

    new Output(out, true).object(object);

    assertThat(text)
        .hasToString(
            "{\"é\":[\"\\\"\\n\",null,true,9223372036854775807,1000,\"NaN\",\"1970-01-01T00:00:00Z\",\"0a\"]}\n");
  }

  @Test
  void noRowsAreAnEmptyArray() {
    new Output(out, true).table(List.of("a"), rows -> {});

    assertThat(text).hasToString("[]\n");
  }

  @Test
  void aFailureLeavesTheArrayOpen() {
    assertThatThrownBy(
            () ->
                new Output(out, true)
                    .table(
                        List.of("a"),
                        rows -> {
                          rows.add(1);
                          throw new OutageException("down");
                        }))
        .hasMessage("down");

    assertThat(text).hasToString("[\n{\"a\":1}");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void rowsStreamAndStopWhenNobodyReads(boolean json) {
    assertThatThrownBy(
            () ->
                new Output(out, json)
                    .table(
                        List.of("n"),
                        rows -> {
                          IntStream.range(0, 2000).forEach(rows::add);
                          out.close();
                          IntStream.range(0, 2000).forEach(rows::add);
                        }))
        .isInstanceOf(OutageException.class);

    assertThat(text.toString()).contains("1999");
  }
}
