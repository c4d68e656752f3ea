package dev.landfall.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SeedsTest {
  @Test
  void seedsAreNewOutsideCiAndFixedInside() {
    assertThat(LongStream.generate(() -> Seeds.choose(null, null)).limit(3))
        .doesNotHaveDuplicates();
    assertThat(Seeds.choose(null, "true")).isZero();
  }

  @Test
  void aGivenSeedWinsEverywhere() {
    assertThat(Seeds.choose("42", null)).isEqualTo(42);
    assertThat(Seeds.choose("42", "true")).isEqualTo(42);
  }

  @Test
  void aFailureNamesTheOptionThatReplaysIt() {
    AssertionError failure = new AssertionError("a row is missing");
    assertThatThrownBy(
            () ->
                Seeds.run(
                    () -> {
                      throw failure;
                    }))
        .hasMessageContainingAll("-Dlandfall.seed=" + Seeds.of(0) + ":", "a row is missing")
        .cause()
        .isSameAs(failure);
  }
}
