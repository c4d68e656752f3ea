package dev.landfall.daemon.typing;

import java.util.Map;

/** The traits of the values so far, under one way of reading them. */
final class Tally {
  int traits;
  private int digits;
  private int scale;

  /** Takes in the number that was just scanned. */
  void add(Numeral number, int family) {
    traits |=
        family
            | Seen.FINITE
            | (number.isCode() ? Seen.CODE : 0)
            | (number.isPointed() ? Seen.POINTED : 0);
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
    return new Seen(traits, digits, scale, null, Map.of());
  }

  private static int range(Numeral number) {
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
