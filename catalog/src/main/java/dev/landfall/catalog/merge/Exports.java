package dev.landfall.catalog.merge;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.rows.Operation;

/** What a full export says about a key. */
final class Exports {
  private Exports() {}

  /**
   * Takes all of the key's changes, and returns the one that is compared with the table. Rows that
   * repeat the key lose to it.
   */
  static Version winner(Key key, Rules rules, Effects effects) {
    Version winner = requireNonNull(key.nextChange());
    for (Version next; (next = key.nextChange()) != null; ) {
      boolean rivals = winner.operation == Operation.WRITE && next.operation == Operation.WRITE;
      if (rivals) {
        effects.count(RowCounts.Outcome.STALE);
      }
      if (rivals ? !rules.firstWinsTies() : next.operation == Operation.WRITE) {
        winner = next;
      }
    }
    return winner;
  }
}
