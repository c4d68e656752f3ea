package dev.landfall.catalog.cluster;

import java.util.List;
import java.util.stream.Stream;

/**
 * Packets that wait in numbered slots, each for the task of its number. They may stem from several
 * rounds.
 */
public record Channel(int slots, List<Part> parts) {
  /** What one round sent; {@code seal} is the sum of its packets' seals. */
  record Part(long round, int firstSlot, long seal) {}

  public static Channel empty(int slots) {
    return new Channel(slots, List.of());
  }

  public boolean isEmpty() {
    return parts.isEmpty();
  }

  public Channel and(Channel more) {
    return new Channel(slots, Stream.concat(parts.stream(), more.parts.stream()).toList());
  }

  long seal() {
    return parts.stream().mapToLong(Part::seal).sum();
  }
}
