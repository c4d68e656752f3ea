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

  void run() {
    stage.changes.finish();
    HashValue128 everyKey = stage.entries.hash(stage.layout.everyKey());
    lookup
        .probe(KeyRange.ALL)
        .findTombstones(
            everyKey.getMostSignificantBits(),
            everyKey.getLeastSignificantBits(),
            earlierTruncates);
    try (Fetch fetch = new Fetch(stage, lookup)) {
      inRanges((range, effects) -> settleByEntries(range, effects, fetch.wants()));
      if (fetch.run()) {
        inRanges((range, effects) -> settleByValues(range, effects, fetch));
      }
    }
  }

  /** Once for a batch, however many stages share its keys. */
  void buryTruncates() {
    Effects effects = new Effects(stage, survivors, tombstones);
    (rule instanceof RestatingRule restating ? restating.keptTruncates(effects) : truncates)
        .stream()
            .filter(Version::isOrderedTruncate)
            .forEach(truncate -> effects.bury(stage.layout.everyKey(), truncate.order));
    effects.addTo(counts, removed);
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

  private void settleByEntries(KeyRange range, Effects effects, Fetch.Wants wants) {
    Lookup.Probe probe = lookup.probe(range);
    KeyWalk changes = new KeyWalk(stage.changes.walk(range), stage.accepted::counts);
    Key key =
        new Key(
            () -> changes.atKey() ? changes.take(Resolution::incoming) : null, truncates, absence);
    boolean everyKey = absence != null || !truncates.isEmpty();
    while (changes.nextKey(everyKey ? probe.peek() : null)) {
      key.stored.clear();
      probe.findRows(changes.high(), changes.low(), key.stored);
      if (key.stored.size() > 1) {
        key.stored.sort(
            Comparator.<Version>comparingInt(row -> row.file)
                .thenComparingInt(row -> row.position));
      }
      start(key, changes, probe);
      if (rule.needsValues(key)) {
        wants.add(key);
      } else {
        rule.settle(key, effects);
      }
    }
  }

  private void settleByValues(KeyRange range, Effects effects, Fetch fetch) {
    Lookup.Probe probe = lookup.probe(range);
    KeyWalk rows = new KeyWalk(fetch.walk(range), rank -> true);
    Key key = new Key(() -> rows.atKey() ? rows.take(fetch::read) : null, truncates, absence);
    while (rows.nextKey(null)) {
      key.stored.clear();
      while (rows.atKey() && Fetch.isStored(rows.rank())) {
        key.stored.add(rows.take(fetch::read));
      }
      start(key, rows, probe);
      rule.settle(key, effects);
    }
  }

  private void start(Key key, KeyWalk walk, Lookup.Probe probe) {
    key.tombstones.clear();
    if (!earlierTruncates.isEmpty()) {
      key.tombstones.addAll(earlierTruncates);
    }
    probe.findTombstones(walk.high(), walk.low(), key.tombstones);
    key.start();
  }

  private static Version incoming(Entries entry) {
    Version change = new Version(Arrival.operation(entry.rank()), entry.order(), entry.digest());
    change.arrival = entry.rank();
    change.key = entry.extra();
    return change;
  }
}
