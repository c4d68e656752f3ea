package dev.landfall.bench;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Elapsed time, and the process's greatest resident size; 0 if it ended too soon to tell. */
record Cost(double seconds, long peakBytes) {
  /** How many times as long as the other this took. */
  double over(Cost other) {
    return seconds / other.seconds;
  }

  @Override
  public String toString() {
    String time = String.format(Locale.ROOT, seconds < 1 ? "%.3f s" : "%.2f s", seconds);
    return peakBytes == 0 ? time : time + ", " + (peakBytes >> 20) + " MB";
  }

  static Cost median(List<Cost> costs) {
    return costs.stream()
        .sorted(Comparator.comparingDouble(Cost::seconds))
        .toList()
        .get(costs.size() / 2);
  }
}
