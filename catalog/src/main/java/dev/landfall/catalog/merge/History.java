package dev.landfall.catalog.merge;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.merge.RowCounts.Outcome;
import dev.landfall.catalog.rows.Operation;
import dev.landfall.catalog.rows.Tuples;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Every version of each key, each valid from its own change until the next. */
final class History implements KeyRule {
  private final Layout layout;
  private final Type timeType;

  History(Layout layout) {
    this.layout = layout;
    timeType = layout.type(layout.order[0]);
  }

  @Override
  public boolean needsValues(Key key) {
    Version change = key.onlyChange();
    if (change == null || change.isPartial()) {
      return true;
    }
    return switch (change.operation) {
      case KEEP -> false;
      case WRITE -> !isNew(key, change) && !repeats(key, change);
      case DELETE -> true;
      case TRUNCATE ->
          key.stored.stream().anyMatch(version -> !version.retired || change.isOrderedTruncate());
    };
  }

  private static boolean isNew(Key key, Version change) {
    return key.stored.isEmpty()
        && key.tombstones.stream().allMatch(delete -> Tuples.compare(delete, change.order) < 0);
  }

  private static boolean repeats(Key key, Version change) {
    return key.stored.stream()
        .anyMatch(
            version ->
                version.digest == change.digest
                    && !version.retired
                    && Tuples.compare(version.order, change.order) <= 0);
  }

  @Override
  public void settle(Key key, Effects effects) {
    Version only = key.onlyChange();
    if (only != null && !needsValues(key)) {
      key.nextChange();
      if (only.operation == Operation.WRITE) {
        boolean isNew = isNew(key, only);
        effects.count(isNew ? Outcome.INSERTED : Outcome.UNCHANGED);
        if (isNew) {
          effects.write(only.over(layout, null, false));
        }
      }
      return;
    }
    Timeline timeline = new Timeline(key, effects);
    if (layout.rules.exports()) {
      timeline.apply(Exports.winner(key, layout.rules, effects));
    } else {
      for (Version change; (change = key.nextChange()) != null; ) {
        timeline.apply(change);
      }
    }
    timeline.store();
  }

  /** A version and its end, which is a tuple of one time, or null while it is current. */
  private static final class Span {
    final Version version;
    byte @Nullable [] end;

    Span(Version version, byte @Nullable [] end) {
      this.version = version;
      this.end = end;
    }
  }

  /** The versions and deletes of one key, by their ordering values. */
  private final class Timeline {
    private final Effects effects;
    private final NavigableMap<byte[], Span> spans = new TreeMap<>(Tuples::compare);
    private final TreeSet<byte[]> deletes = new TreeSet<>(Tuples::compare);

    Timeline(Key key, Effects effects) {
      this.effects = effects;
      deletes.addAll(key.tombstones);
      for (Version version : key.stored) {
        discard(spans.put(version.order, new Span(version, storedEnd(version))));
      }
    }

    void apply(Version change) {
      switch (change.operation) {
        case WRITE -> effects.count(write(change));
        case DELETE ->
            effects.count(
                Tuples.isBlank(change.order)
                    ? (closeCurrent(change) ? Outcome.DELETED : Outcome.UNCHANGED)
                    : delete(change));
        case TRUNCATE -> {
          if (change.isOrderedTruncate() ? closeAt(change.order) : closeCurrent(change)) {
            effects.count(Outcome.REMOVED);
          }
        }
        case KEEP -> {}
      }
    }

    private Outcome write(Version change) {
      Span same = spans.get(change.order);
      // A corrected export replaces the export of its date, whatever `ties` says of rows.
      boolean firstWins = layout.rules.firstWinsTies() && !layout.rules.exports();
      if (same != null && wasDeletedInPlace(same)) {
        if (firstWins) {
          return Outcome.STALE;
        }
        discard(spans.remove(change.order));
        same = null;
      }
      Span before = same != null ? same : covering(change.order);
      Version row = change.over(layout, before == null ? null : before.version, before != null);
      if (before != null && row.equalsIn(layout, before.version)) {
        return Outcome.UNCHANGED;
      }
      if (firstWins && (same != null || deletes.contains(change.order))) {
        return Outcome.STALE;
      }
      if (same != null) {
        row.rowId = same.version.rowId;
        discard(spans.put(change.order, new Span(row, same.end)));
        return Outcome.UPDATED;
      }
      spans.put(
          change.order,
          new Span(row, earlier(before == null ? null : before.end, nextEvent(change.order))));
      if (before == null) {
        return Outcome.INSERTED;
      }
      before.end = time(change.order);
      return Outcome.UPDATED;
    }

    /** Whether a delete without ordering values has taken this version's place in the order. */
    private boolean wasDeletedInPlace(Span span) {
      byte[] order = span.version.order;
      return !layout.rules.exports()
          && Arrays.equals(span.end, time(order))
          && !Arrays.equals(span.end, nextEvent(order));
    }

    private Outcome delete(Version change) {
      Span same = spans.get(change.order);
      if (same != null && !wasDeletedInPlace(same) && layout.rules.firstWinsTies()) {
        return Outcome.STALE;
      }
      if (!deletes.contains(change.order)) {
        effects.bury(requireNonNull(change.key), change.order);
      }
      return closeAt(change.order) ? Outcome.DELETED : Outcome.UNCHANGED;
    }

    /** Ends the version that is valid at this point of the order; false if there is none. */
    private boolean closeAt(byte[] order) {
      Span same = spans.get(order);
      Span closed = same == null ? covering(order) : null;
      deletes.add(order);
      if (same != null && !wasDeletedInPlace(same)) {
        discard(spans.remove(order));
        return true;
      }
      if (closed != null) {
        closed.end = time(order);
      }
      return closed != null;
    }

    /**
     * Ends the current version at the change's time, or where it began if the change has no later
     * one.
     */
    private boolean closeCurrent(Version change) {
      Span last = spans.isEmpty() ? null : spans.lastEntry().getValue();
      if (last == null || last.end != null) {
        return false;
      }
      int newer = Tuples.compare(change.order, last.version.order);
      if (newer == 0 && layout.rules.exports()) {
        discard(spans.remove(change.order));
      } else {
        last.end = time(newer > 0 ? change.order : last.version.order);
      }
      return true;
    }

    /** The earlier version that is still valid at this point of the order. */
    private @Nullable Span covering(byte[] order) {
      Map.Entry<byte[], Span> lower = spans.lowerEntry(order);
      if (lower == null) {
        return null;
      }
      Span span = lower.getValue();
      byte[] deleted = deletes.floor(order);
      if (deleted != null && Tuples.compare(deleted, lower.getKey()) > 0) {
        return null;
      }
      if (span.end == null) {
        return span;
      }
      int beyond = Tuples.compare(span.end, time(order));
      // Changes at one time are told apart by further ordering columns.
      return beyond > 0
              || (beyond == 0
                  && !spans.containsKey(order)
                  && Arrays.equals(span.end, nextEvent(order)))
          ? span
          : null;
    }

    private byte @Nullable [] nextEvent(byte[] order) {
      byte[] next = earlier(spans.higherKey(order), deletes.higher(order));
      return next == null ? null : time(next);
    }

    private void discard(@Nullable Span span) {
      if (span != null && span.version.isStored()) {
        effects.remove(span.version);
      }
    }

    void store() {
      for (Span span : spans.values()) {
        if (span.version.isStored() && Arrays.equals(span.end, storedEnd(span.version))) {
          continue;
        }
        discard(span);
        @Nullable Object[] values = span.version.copyOfValues();
        values[layout.validTo] =
            span.end == null ? null : Tuples.read(List.of(timeType), span.end).get(0);
        values[layout.isCurrent] = span.end == null;
        effects.write(span.version.with(values));
      }
    }
  }

  private byte @Nullable [] storedEnd(Version version) {
    return version.retired
        ? Tuples.of(timeType, requireNonNull(version.values)[layout.validTo])
        : null;
  }

  private byte[] time(byte[] order) {
    return Tuples.first(timeType, order);
  }

  private static byte @Nullable [] earlier(byte @Nullable [] a, byte @Nullable [] b) {
    return a == null || (b != null && Tuples.compare(b, a) < 0) ? b : a;
  }
}
