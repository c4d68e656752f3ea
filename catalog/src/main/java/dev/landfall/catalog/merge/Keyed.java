package dev.landfall.catalog.merge;

import dev.landfall.catalog.index.DamagedIndexException;
import dev.landfall.catalog.index.Entries;
import dev.landfall.catalog.index.KeyRange;
import dev.landfall.catalog.manifest.Tombstones;
import dev.landfall.catalog.rows.Tuples;
import dev.landfall.catalog.work.Workers;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The modes with a key. The batch's entries and the index are both in order of key hash, so one
 * walk over the first, leaping through the second, settles most keys without reading a data file.
 * Keys whose new rows are put together from old ones are settled in a second walk, once just their
 * rows have been {@linkplain Fetch fetched}.
 *
 * @param whole the batch is the whole table: keys that it lacks are removed
 * @param date for a full export with {@code sequence-by}, the value of that column
 */
public record Keyed(boolean whole, @Nullable Object date) implements Mode {
  private static final Logger LOG = LoggerFactory.getLogger(Keyed.class);

  @Override
  public Plan plan(Stage stage, Stored stored) {
    stage.changes.finish();
    try {
      return new Resolution(stage, stored, new Lookup(stage.table, stage.layout, stored)).run();
    } catch (DamagedIndexException e) {
      LOG.warn(
          "{}: the key index in the state folder is damaged, and is built again",
          stage.table.name());
      stored.indexes().clear();
      throw e;
    }
  }

  /** When the keys that a whole batch lacks cease to be. */
  private Version absence(Stage stage) {
    Layout layout = stage.layout;
    byte[] order = new byte[layout.order.length];
    if (layout.rules.sequenceBy().isEmpty()
        && layout.rules.history()
        && !stage.inputs().isEmpty()) {
      order =
          Tuples.of(
              layout.type(layout.validFrom),
              Collections.max(stage.inputs().stream().map(Stage.Input::time).toList()));
    } else if (date != null) {
      byte[] first = Tuples.of(layout.type(layout.order[0]), date);
      order = Arrays.copyOf(first, first.length + layout.order.length - 1);
    }
    return Version.sweep(Version.ABSENCE, order);
  }

  private final class Resolution {
    private final Stage stage;
    private final Stored stored;
    private final Lookup lookup;
    private final KeyRule rule;
    private final List<Version> truncates;
    private final List<byte[]> earlierTruncates;
    private final @Nullable Version absence;
    private final Survivors survivors;
    private final RowCounts counts = new RowCounts();
    private final Removals removals = new Removals();

    Resolution(Stage stage, Stored stored, Lookup lookup) {
      this.stage = stage;
      this.stored = stored;
      this.lookup = lookup;
      rule =
          stage.layout.rules.history()
              ? new History(stage.layout)
              : new Upsert(
                  stage.layout,
                  whole,
                  stage.inputs().stream().anyMatch(input -> input.hasPartialRows));
      truncates = stage.inputs().stream().flatMap(input -> input.truncates.stream()).toList();
      earlierTruncates = lookup.tombstonesOf(stage.entries.hash(stage.layout.everyKey()));
      absence = whole ? absence(stage) : null;
      survivors = new Survivors(stage);
    }

    Plan run() {
      Tombstones.Pending tombstones = stored.newTombstones().get();
      try (Fetch fetch = new Fetch(stage, lookup.files())) {
        inRanges(tombstones, (range, effects) -> settleByEntries(range, effects, fetch.wants()));
        if (fetch.run()) {
          inRanges(tombstones, (range, effects) -> settleByValues(range, effects, fetch));
        }
        buryTruncates(tombstones);
        return new Plan(counts, survivors::choose, removals, tombstones);
      } catch (RuntimeException e) {
        tombstones.close();
        throw e;
      }
    }

    private void buryTruncates(Tombstones.Pending tombstones) {
      Effects effects = new Effects(stage, lookup.files().size(), survivors, tombstones);
      truncates.stream()
          .filter(Version::isOrderedTruncate)
          .forEach(truncate -> effects.bury(stage.layout.everyKey(), truncate.order));
      effects.addTo(counts, removals, lookup.files());
    }

    private void inRanges(Tombstones.Pending tombstones, BiConsumer<KeyRange, Effects> settle) {
      Workers workers = stage.workshop.workers();
      workers.forEach(
          KeyRange.split(workers.threads()),
          range -> {
            Effects effects = new Effects(stage, lookup.files().size(), survivors, tombstones);
            settle.accept(range, effects);
            effects.addTo(counts, removals, lookup.files());
          });
    }

    private void settleByEntries(KeyRange range, Effects effects, Fetch.Wants wants) {
      Lookup.Probe probe = lookup.probe(range);
      KeyWalk changes = new KeyWalk(stage.changes.walk(range), stage::counts);
      Key key =
          new Key(() -> changes.atKey() ? changes.take(Keyed::incoming) : null, truncates, absence);
      boolean everyKey = whole || !truncates.isEmpty();
      while (changes.nextKey(everyKey ? probe.peek() : null)) {
        key.stored.clear();
        probe.findRows(changes.high(), changes.low(), key.stored);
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
      key.tombstones.addAll(earlierTruncates);
      probe.findTombstones(walk.high(), walk.low(), key.tombstones);
      key.start();
    }
  }

  private static Version incoming(Entries entry) {
    Version change = new Version(Arrival.operation(entry.rank()), entry.order(), entry.digest());
    change.arrival = entry.rank();
    change.key = entry.extra();
    return change;
  }
}
