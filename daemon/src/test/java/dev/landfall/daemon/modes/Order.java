package dev.landfall.daemon.modes;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** A change's ordering values, compared by type, with nulls lowest. */
record Order(List<Object> values) implements Comparable<Order> {
  boolean isBlank() {
    return values.stream().allMatch(Objects::isNull);
  }

  @Override
  @SuppressWarnings("unchecked") // The values of one column have one type.
  public int compareTo(Order other) {
    return Arrays.compare(
        values.toArray(),
        other.values.toArray(),
        Comparator.nullsFirst((a, b) -> ((Comparable<Object>) a).compareTo(b)));
  }
}
