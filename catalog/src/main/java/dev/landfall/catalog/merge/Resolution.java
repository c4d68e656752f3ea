package dev.landfall.catalog.merge;

import com.dynatrace.hash4j.hashing.HashValue128;
import dev.landfall.catalog.index.Entries;
import dev.landfall.catalog.index.KeyRange;
import dev.landfall.catalog.manifest.Tombstones;
import dev.landfall.catalog.work.Workers;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Settles the keys of a stage. Its entries and the stored ones are both in order of key hash, so
 * one walk over the first, leaping through the second, settles most keys without their values. Keys
 * whose new rows are put together from old ones are settled in a second walk, once just their rows
 * have been {@linkplain Fetch fetched}.
 */
final class Resolution {
  final RowCounts counts = new RowCounts();
  final Survivors survivors;
  final Positions removed = new Positions();

  private final Stage stage;
  private final Lookup lookup;
  private final Tombstones.Collector tombstones;
  private final KeyRule rule;
  private final List<Version> truncates;
  private final List<byte[]> earlierTruncates = new ArrayList<>();
  private final @Nullable Version absence;

  Resolution(Keyed mode, Stage stage, Lookup lookup, Tombstones.Collector tombstones) {
    this.stage = stage;
    this.lookup = lookup;
    this.tombstones = tombstones;
    KeyRule plain =
        stage.layout.rules.history()
            ? new History(stage.layout)
            : new Upsert(stage.layout, mode.whole(), stage.hasPartialRows());
    rule = mode.restatement() == null ? plain : new RestatingRule(stage, plain, mode.restatement());
    truncates = stage.truncates();
    absence = mode.whole() ? mode.absence(stage.layout, stage.accepted.receipts()) : null;
    survivors = new Survivors(stage);
  }

  /**
   * Settles the keys of one of so many slots, and returns what they have to tell other keys. The
   * first slot also leaves the tombstones that concern all keys.
   */
  KeyMoves run(KeyMoves known, int slot, int slots) {
    HashValue128 everyKey = stage.entries.hash(stage.layout.everyKey());
    List<Tombstone> common = new ArrayList<>();
    lookup
        .probe(KeyRange.ALL)
        .findTombstones(
            everyKey.getMostSignificantBits(), everyKey.getLeastSignificantBits(), common);
    common.stream()
        .filter(tombstone -> tombstone.kind() == Tombstone.Kind.DELETE)
        .forEach(truncate -> earlierTruncates.add(truncate.order()));
    LongPredicate isMine = low -> RowEntries.slot(low, slots) == slot;
    try (Fetch fetch = new Fetch(stage, lookup);
        MoveRound moves = new MoveRound(stage, known, common, isMine)) {
      inRanges((range, effects) -> settleByEntries(range, effects, fetch.wants(), moves));
      if (fetch.run()) {
        inRanges((range, effects) -> settleByValues(range, effects, fetch, moves));
      }
      if (slot == 0) {
        Effects effects = new Effects(stage, survivors, tombstones);
        (rule instanceof RestatingRule restating ? restating.keptTruncates(effects) : truncates)
            .stream()
                .filter(Version::isOrderedTruncate)
                .forEach(truncate -> effects.bury(stage.layout.everyKey(), truncate.order));
        moves.buryNeeds(effects);
        effects.addTo(counts, removed);
      }
      return moves.found;
    }
  }

  private void inRanges(BiConsumer<KeyRange, Effects> settle) {
    Workers workers = stage.workshop.workers();
    workers.forEach(
        KeyRange.split(workers.threads()),
        range -> {
          Effects effects = new Effects(stage, survivors, tombstones);
          settle.accept(range, effects);
          effects.addTo(counts, removed);
        });
  }

  private void settleByEntries(
      KeyRange range, Effects effects, Fetch.Wants wants, MoveRound moves) {
    Lookup.Probe probe = lookup.probe(range);
    MoveRound.Targets targets = moves.new Targets(range);
    KeyWalk changes = new KeyWalk(stage.changes.walk(range), stage.accepted::counts);
    Key key = newKey(() -> changes.atKey() ? changes.take(Resolution::incoming) : null);
    List<Tombstone> buried = new ArrayList<>();
    boolean everyKey = absence != null || !truncates.isEmpty();
    try {
      while (changes.nextKey(targets.or(everyKey ? probe.peek() : null))) {
        key.stored.clear();
        probe.findRows(changes.high(), changes.low(), key.stored);
        if (key.stored.size() > 1) {
          key.stored.sort(
              Comparator.<Version>comparingInt(row -> row.file)
                  .thenComparingInt(row -> row.position));
        }
        targets.give(key, changes);
        start(key, changes, probe, buried);
        if (moves.concerns(key) || DoubtfulDeletes.anyOf(stage, key) || rule.needsValues(key)) {
          wants.add(key);
        } else {
          rule.settle(key, effects);
        }
      }
    } catch (ChangeOrder.InDoubtException e) {
      throw new UnfitException(key.file(), String.valueOf(e.getMessage()));
    }
  }

  private void settleByValues(KeyRange range, Effects effects, Fetch fetch, MoveRound moves) {
    Lookup.Probe probe = lookup.probe(range);
    MoveRound.Targets targets = moves.new Targets(range);
    KeyWalk rows = new KeyWalk(fetch.walk(range), rank -> true);
    Key key =
        newKey(
            () -> {
              Version change = rows.atKey() ? rows.take(fetch::read) : null;
              if (change != null) {
                moves.noteNeeds(change);
              }
              return change;
            });
    List<Tombstone> buried = new ArrayList<>();
    try {
      while (rows.nextKey(targets.or(null))) {
        key.stored.clear();
        while (rows.atKey() && Fetch.isStored(rows.rank())) {
          key.stored.add(rows.take(fetch::read));
        }
        targets.give(key, rows);
        start(key, rows, probe, buried);
        if (moves.concerns(key)) {
          moves.send(key, effects);
        }
        rule.settle(key, effects);
      }
    } catch (ChangeOrder.InDoubtException e) {
      throw new UnfitException(key.file(), String.valueOf(e.getMessage()));
    }
  }

  private Key newKey(Supplier<@Nullable Version> incoming) {
    return new Key(incoming, truncates, earlierTruncates, absence);
  }

  private static void start(Key key, KeyWalk walk, Lookup.Probe probe, List<Tombstone> buried) {
    buried.clear();
    probe.findTombstones(walk.high(), walk.low(), buried);
    key.start(buried);
  }

  private static Version incoming(Entries entry) {
    Version change = new Version(Arrival.operation(entry.rank()), entry.order(), entry.digest());
    change.arrival = entry.rank();
    change.key = entry.extra();
    return change;
  }
}
