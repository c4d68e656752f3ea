package dev.landfall.daemon.typing;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The traits of the values so far, under one way of reading them. */
final class ValueTraits {
  long traits;
  long numbers;
  long moments;
  long booleans;
  long words;
  private int digits;
  private int scale;
  private @Nullable String currency;

  /** Takes in the number that was just scanned, from text that may have shown it as an amount. */
  void addText(NumberParser number, @Nullable Amount amount) {
    boolean doubtful =
        amount == null
            ? number.isDoubtful()
            : amount.doubtful() || (number.isDoubtful() && amount.currency() == null);
    numbers++;
    traits |=
        ValueSummary.NUMBER
            | (doubtful ? 0 : ValueSummary.FINITE)
            | (amount != null || number.isRespelt() ? ValueSummary.RESPELT : 0)
            | spelling(number)
            | (amount != null && amount.percent()
                ? ValueSummary.PERCENT
                : number.exceedsOne() ? ValueSummary.PAST_ONE : 0);
    if (amount != null && amount.currency() != null) {
      traits |=
          (doubtful ? ValueSummary.MAYBE_MONEY : ValueSummary.MONEY)
              | (currency == null || currency.equals(amount.currency())
                  ? 0
                  : ValueSummary.CURRENCIES_DIFFER);
      currency = amount.currency();
    }
    measure(number);
  }

  /** Takes in a number that its format says is one. */
  void addNumber(NumberParser number) {
    numbers++;
    traits |= ValueSummary.NUMBER | ValueSummary.FINITE;
    measure(number);
  }

  /** A number inside a string is a word, but may land in a numeric column. */
  void addString(NumberParser number) {
    words++;
    traits |= spelling(number);
    measure(number);
  }

  private static long spelling(NumberParser number) {
    return (number.isPointed() ? ValueSummary.POINTED_TEXT : 0)
        | (number.scale() > 0 ? ValueSummary.FRACTION_TEXT : 0);
  }

  /** Notes what a type needs to hold the number. */
  private void measure(NumberParser number) {
    traits |=
        (number.isCode() ? ValueSummary.CODE : 0) | (number.isPointed() ? ValueSummary.POINTED : 0);
    int needed = number.digits() + number.scale();
    if (needed > Inference.MAX_PRECISION) {
      traits |= ValueSummary.NOT_DECIMAL | (number.isPointed() ? ValueSummary.FRACTION : 0);
    } else {
      digits = Math.max(digits, number.digits());
      scale = Math.max(scale, number.scale());
      traits |= range(number);
    }
    if (needed > 6 && (traits & ValueSummary.NOT_DOUBLE) == 0) {
      double value = number.toDouble();
      traits |=
          (Double.isNaN(value) ? ValueSummary.NOT_DOUBLE : 0)
              | ((float) value == value ? 0 : ValueSummary.NOT_FLOAT);
    }
  }

  ValueSummary seen() {
    return new ValueSummary(
        traits,
        digits,
        scale,
        new Counts(numbers, moments, booleans, words),
        currency,
        null,
        Map.of());
  }

  private static long range(NumberParser number) {
    if (number.scale() > 0) {
      return ValueSummary.FRACTION;
    }
    if (!number.fitsLong()) {
      return ValueSummary.PAST_LONG | (number.isPointed() ? ValueSummary.FRACTION : 0);
    }
    long value = number.unscaled(0);
    return value == (int) value ? 0 : ValueSummary.PAST_INT;
  }
}
