package dev.landfall.daemon.quality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.landfall.catalog.error.UsageException;
import dev.landfall.daemon.format.BadFileException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChecksTest {
  @Test
  void falseAndErrorsRejectARowWhileNullPasses() {
    Map<String, String> checks = new LinkedHashMap<>();
    checks.put("early", "id < 4 -- the rest are late");
    checks.put("positive", "qty::int > 0");

    Map<Integer, String> failures = failures(checks, "1", "-1", null, "many", "-1", "many");

    assertThat(failures).containsOnlyKeys(1, 3, 4, 5);
    assertThat(failures.get(1)).isEqualTo("check positive failed: qty::int > 0");
    assertThat(failures.get(3)).startsWith("check positive: Conversion Error").contains("many");
    assertThat(failures.get(4)).startsWith("check early failed");
    assertThat(failures.get(5)).startsWith("check early failed");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "qty in (select 'a')",
        "count(qty) = 1 and max(qty) = 'a'",
        "columns(*)::varchar <> 'b'",
        "unnest([qty, 'a']) = 'a'"
      })
  void anyExpressionJudgesEachRowAlone(String condition) {
    assertThat(failures(Map.of("c", condition), "a", "b", "a")).containsOnlyKeys(1);
  }

  @Test
  void anAggregateMayStandBesideAPlainCheck() {
    assertThat(failures(Map.of("a", "max(id) > 0", "b", "qty = 'a'"), "a", "b", "a"))
        .containsOnlyKeys(0, 1);
  }

  @Test
  void noChecksRejectNothing() {
    assertThat(failures(Map.of(), "a")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "id >",
        "id > 0; select 1",
        "select true",
        "id > 0, id < 9",
        "true) as a, (false",
        "true from rows union select false",
        "*",
        "count(*) over (partition by id) = 1"
      })
  void whatIsNotOneConditionIsRefusedAtOnce(String condition) {
    assertThatThrownBy(() -> new Checks(Map.of("mine", condition)))
        .isInstanceOf(UsageException.class)
        .hasMessageStartingWith("check mine");
  }

  @ParameterizedTest
  @CsvSource({"price > 0, price", "id + 1, not true or false"})
  void aCheckThatDoesNotFitAFileFailsItByName(String condition, String cause) {
    assertThatThrownBy(() -> failures(Map.of("fine", "id > 0", "mine", condition)))
        .isInstanceOf(BadFileException.class)
        .hasMessageStartingWith("check mine")
        .hasMessageContaining(cause);
  }

  private static Map<Integer, String> failures(
      Map<String, String> conditions, String... quantities) {
    try (Checks checks = new Checks(conditions)) {
      return checks.failures(Orders.FIELDS, Orders.of(quantities));
    }
  }
}
