package dev.landfall.daemon.typing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.landfall.catalog.Seeds;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(Seeds.class)
class NumberParserTest {
  private static final int CASES = 20_000;

  private final NumberParser number = new NumberParser();

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void agreesWithTheJdkOnRandomNumbers(long trial) {
    Random random = Seeds.random(trial);
    for (int i = 0; i < CASES; i++) {
      String fraction =
          "."
              + digits(random, 1 + random.nextInt(12))
              + (random.nextInt(4) == 0 ? "e" + (random.nextInt(60) - 30) : "");
      String text =
          (random.nextBoolean() ? "-" : "")
              + digits(random, 1 + random.nextInt(random.nextBoolean() ? 8 : 21))
              + (random.nextInt(3) == 0 ? "" : fraction);
      BigDecimal exact = new BigDecimal(text);
      boolean fitsLong =
          exact.stripTrailingZeros().scale() <= 0 && exact.toBigInteger().bitLength() < 64;
      assertThat(scan(text, DecimalMark.PLAIN)).as("trial %d: %s", trial, text).isTrue();
      assertThat(number.fitsLong() ? number.unscaled(0) : "none")
          .as("trial %d: %s", trial, text)
          .isEqualTo(fitsLong ? exact.longValueExact() : "none");
      assertThat((Object) number.toDouble())
          .as("trial %d: %s", trial, text)
          .isEqualTo(survives(text) ? Double.parseDouble(text) : Double.NaN);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {3})
  void everyPrintedDoubleAndFloatComesBack(long trial) {
    Random random = Seeds.random(trial);
    for (int i = 0; i < CASES; i++) {
      double value =
          i % 4 == 0
              ? Math.scalb(random.nextDouble(), random.nextInt(2000) - 1000)
              : random.nextDouble() * 360 - 180;
      scan(Double.toString(value), DecimalMark.PLAIN);
      assertThat(number.toDouble()).as("trial %d", trial).isEqualTo(value);
      float narrow = random.nextFloat() * 1e5f;
      scan(Float.toString(narrow), DecimalMark.PLAIN);
      assertThat(number.toFloat()).as("trial %d", trial).isEqualTo(narrow);
    }
  }

  @ParameterizedTest
  @CsvSource({"en-US,POINT,4", "de-DE,COMMA,5", "fr-FR,COMMA,6"})
  void localSpellingsComeBack(String locale, DecimalMark mark, long trial) {
    DecimalFormat format =
        new DecimalFormat(
            "#,##0.000", DecimalFormatSymbols.getInstance(Locale.forLanguageTag(locale)));
    Random random = Seeds.random(trial);
    for (int i = 0; i < CASES / 10; i++) {
      BigDecimal value = BigDecimal.valueOf(random.nextLong() >> (8 + random.nextInt(55)), 3);
      assertThat(scan(format.format(value), mark)).as("trial %d: %s", trial, value).isTrue();
      assertThat(BigDecimal.valueOf(number.unscaled(3), 3))
          .as("trial %d", trial)
          .isEqualTo(value)
          .isEqualByComparingTo(number.toDecimal());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "-",
        ".",
        "1.",
        "1e",
        "1e+",
        "12d",
        "0x1F",
        "1.2.3",
        "1,23",
        "1,2345",
        "0,123",
        "1234,567",
        "1,23,456,789",
        "1e999999"
      })
  void isNotANumber(String text) {
    assertThat(scan(text, DecimalMark.POINT)).isFalse();
  }

  private static boolean survives(String text) {
    double value = Double.parseDouble(text);
    BigDecimal written = new BigDecimal(text).stripTrailingZeros();
    BigDecimal exact = new BigDecimal(value);
    if (!text.contains(".")) {
      return exact.compareTo(written) == 0;
    }
    return Stream.of(
            exact.round(new MathContext(written.precision())),
            exact.round(new MathContext(written.precision(), RoundingMode.HALF_EVEN)),
            BigDecimal.valueOf(value))
        .anyMatch(printed -> printed.compareTo(written) == 0);
  }

  private static String digits(Random random, int count) {
    return random
        .ints(count, -3, 10)
        .mapToObj(digit -> "" + Math.max(digit, 0))
        .collect(Collectors.joining());
  }

  private boolean scan(String text, DecimalMark mark) {
    byte[] bytes = ("9" + text + "9").getBytes(UTF_8);
    return number.scan(bytes, 1, bytes.length - 1, mark);
  }
}
