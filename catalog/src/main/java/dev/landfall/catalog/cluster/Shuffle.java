package dev.landfall.catalog.cluster;

import java.util.List;
import java.util.stream.Stream;

/**
 * Packets that wait in numbered slots, each for the task of its number. They may stem from several
 * rounds.
 */
public record Shuffle(int slots, List<Part> parts) {
  /** What one round sent; {@code seal} is the sum of its packets' seals. */
  record Part(long round, int firstSlot, long seal) {}

  public static Shuffle empty(int slots) {
    return new Shuffle(slots, List.of());
  }

  public boolean isEmpty() {
    return parts.isEmpty();
  }

  public Shuffle and(Shuffle more) {
    return new Shuffle(slots, Stream.concat(parts.stream(), more.parts.stream()).toList());
  }

  long seal() {
    return parts.stream().mapToLong(Part::seal).sum();
  }
}
