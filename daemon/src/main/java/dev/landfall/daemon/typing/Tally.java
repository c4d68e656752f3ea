package dev.landfall.daemon.typing;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The traits of the values so far, under one way of reading them. */
final class Tally {
  long traits;
  long numbers;
  long moments;
  long booleans;
  long words;
  private int digits;
  private int scale;
  private @Nullable String currency;

  /** Takes in the number that was just scanned, from text that may have shown it as an amount. */
  void addText(Numeral number, @Nullable Amount amount) {
    boolean doubtful =
        amount == null
            ? number.isDoubtful()
            : amount.doubtful() || (number.isDoubtful() && amount.currency() == null);
    numbers++;
    traits |=
        Seen.NUMBER
            | (doubtful ? 0 : Seen.FINITE)
            | (amount != null || number.isRespelt() ? Seen.RESPELT : 0)
            | spelling(number)
            | (amount != null && amount.percent()
                ? Seen.PERCENT
                : number.exceedsOne() ? Seen.PAST_ONE : 0);
    if (amount != null && amount.currency() != null) {
      traits |=
          (doubtful ? Seen.MAYBE_MONEY : Seen.MONEY)
              | (currency == null || currency.equals(amount.currency())
                  ? 0
                  : Seen.CURRENCIES_DIFFER);
      currency = amount.currency();
    }
    measure(number);
  }

  /** Takes in a number that its format says is one. */
  void addNumber(Numeral number) {
    numbers++;
    traits |= Seen.NUMBER | Seen.FINITE;
    measure(number);
  }

  /** A number inside a string is a word, but may land in a numeric column. */
  void addString(Numeral number) {
    words++;
    traits |= spelling(number);
    measure(number);
  }

  private static long spelling(Numeral number) {
    return (number.isPointed() ? Seen.POINTED_TEXT : 0)
        | (number.scale() > 0 ? Seen.FRACTION_TEXT : 0);
  }

  /** Notes what a type needs to hold the number. */
  private void measure(Numeral number) {
    traits |= (number.isCode() ? Seen.CODE : 0) | (number.isPointed() ? Seen.POINTED : 0);
    int needed = number.digits() + number.scale();
    if (needed > Inference.MAX_PRECISION) {
      traits |= Seen.NOT_DECIMAL | (number.isPointed() ? Seen.FRACTION : 0);
    } else {
      digits = Math.max(digits, number.digits());
      scale = Math.max(scale, number.scale());
      traits |= range(number);
    }
    if (needed > 6 && (traits & Seen.NOT_DOUBLE) == 0) {
      double value = number.toDouble();
      traits |=
          (Double.isNaN(value) ? Seen.NOT_DOUBLE : 0)
              | ((float) value == value ? 0 : Seen.NOT_FLOAT);
    }
  }

  Seen seen() {
    return new Seen(
        traits,
        digits,
        scale,
        new Counts(numbers, moments, booleans, words),
        currency,
        null,
        Map.of());
  }

  private static long range(Numeral number) {
    if (number.scale() > 0) {
      return Seen.FRACTION;
    }
    if (!number.fitsLong()) {
      return Seen.PAST_LONG | (number.isPointed() ? Seen.FRACTION : 0);
    }
    long value = number.unscaled(0);
    return value == (int) value ? 0 : Seen.PAST_INT;
  }
}
