package dev.landfall.catalog.cluster;

import java.util.List;

/**
 * What all tasks of a round are told.
 *
 * @param inputs for each, how many of the engine's inputs make it up
 * @param outputs for each, its number of slots
 */
record RoundContext(
    Task<?, ?> task, int tasks, long taskBytes, List<Integer> inputs, List<Integer> outputs) {
  /** The outputs' slots lie one after another; past the last lies that of the reports. */
  int firstSlot(int output) {
    return outputs.subList(0, output).stream().mapToInt(Integer::intValue).sum();
  }

  int reportSlot() {
    return firstSlot(outputs.size());
  }
}
