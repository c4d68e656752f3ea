package dev.landfall.catalog.merge;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.merge.RowCounts.Outcome;
import dev.landfall.catalog.rows.Tuples;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** One live row for each key: that of its newest change. */
final class Upsert implements KeyRule {
  private final Layout layout;
  private final boolean whole;
  private final boolean composes;
  private final boolean hasRequiredColumns;

  /**
   * @param whole the batch is the whole truth, and so beats whatever is stored
   * @param partialRows whether any incoming row has absent cells
   */
  Upsert(Layout layout, boolean whole, boolean partialRows) {
    this.layout = layout;
    this.whole = whole;
    composes = partialRows || layout.rules.softDeletes() || layout.rules.updateColumns() != null;
    hasRequiredColumns = layout.fields.stream().anyMatch(Types.NestedField::isRequired);
  }

  @Override
  public boolean needsValues(Key key) {
    if (!composes) {
      return false;
    }
    Version change = key.onlyChange();
    if (change == null) {
      return true;
    }
    Version live = key.stored.stream().filter(row -> !row.retired).findAny().orElse(null);
    return switch (change.operation) {
      case KEEP -> false;
      case DELETE, TRUNCATE -> layout.rules.softDeletes() && live != null;
      case WRITE ->
          change.isPartial()
              ? hasRequiredColumns || !key.stored.isEmpty()
              : layout.rules.updateColumns() != null
                  && live != null
                  && (live.digest != change.digest || key.stored.size() > 1);
    };
  }

  @Override
  public void settle(Key key, Effects effects) {
    State state = new State(key, effects);
    if (layout.rules.exports()) {
      state.apply(Exports.winner(key, layout.rules, effects));
    } else {
      for (Version change; (change = key.nextChange()) != null; ) {
        state.apply(change);
      }
    }
    for (Version row : key.stored) {
      // Also clears away duplicates that another engine left.
      if (row != state.current) {
        effects.remove(row);
      }
    }
    if (state.current != null && !state.current.isStored()) {
      effects.write(state.current);
    }
    if (state.newTombstoneOf != null) {
      effects.bury(state.newTombstoneOf, requireNonNull(state.tombstone));
    }
  }

  /** A key, as its changes are applied one by one. */
  private final class State {
    private final Effects effects;
    private boolean overrules = whole;
    @Nullable Version current;
    byte @Nullable [] tombstone;
    byte @Nullable [] newTombstoneOf;

    State(Key key, Effects effects) {
      this.effects = effects;
      for (Version row : key.stored) {
        if (current == null
            || (row.retired == current.retired
                ? Tuples.compare(row.order, current.order) >= 0
                : current.retired)) {
          current = row;
        }
      }
      for (byte[] order : key.tombstones) {
        tombstone = later(tombstone, order);
      }
    }

    void apply(Version change) {
      switch (change.operation) {
        case WRITE -> write(change);
        case DELETE -> delete(change);
        case TRUNCATE -> sweep(change);
        case KEEP -> {}
      }
      overrules = false;
    }

    private void write(Version change) {
      Version live = live();
      int newer = compareWithStanding(change);
      Version row = change.over(layout, current, live != null);
      if (newer >= 0 && live != null && row.equalsIn(layout, live)) {
        effects.count(Outcome.UNCHANGED);
      } else if (loses(newer)) {
        effects.count(Outcome.STALE);
      } else {
        effects.count(live == null ? Outcome.INSERTED : Outcome.UPDATED);
        row.rowId = current == null ? Version.NO_ROW_ID : current.rowId;
        current = row;
      }
    }

    private void delete(Version change) {
      boolean unordered = Tuples.isBlank(change.order);
      if (!unordered && loses(compareWithStanding(change))) {
        effects.count(live() == null ? Outcome.UNCHANGED : Outcome.STALE);
        return;
      }
      byte[] order = unordered ? standing() : change.order;
      if (order != null
          && !Tuples.isBlank(order)
          && (tombstone == null || Tuples.compare(order, tombstone) > 0)) {
        tombstone = order;
        newTombstoneOf = change.key;
      }
      effects.count(live() == null ? Outcome.UNCHANGED : Outcome.DELETED);
      if (live() != null) {
        retire(change);
      }
    }

    private void sweep(Version change) {
      Version live = live();
      boolean ordered = change.isOrderedTruncate();
      if (ordered) {
        tombstone = later(tombstone, change.order);
      }
      if (live != null && (!ordered || Tuples.compare(change.order, live.order) >= 0)) {
        effects.count(Outcome.REMOVED);
        retire(change);
      }
    }

    private void retire(Version cause) {
      Version live = requireNonNull(current);
      current = null;
      if (layout.rules.softDeletes()) {
        @Nullable Object[] values = live.copyOfValues();
        values[layout.isDeleted] = true;
        for (int i = 0; cause.values != null && i < layout.lineage.length; i++) {
          values[layout.lineage[i]] = cause.values[layout.lineage[i]];
        }
        current = live.with(values);
        current.retired = true;
      }
    }

    private @Nullable Version live() {
      return current == null || current.retired ? null : current;
    }

    /** The ordering values that a change has to beat. */
    private byte @Nullable [] standing() {
      // As under hard deletes, a deleted row without ordering values stands in nobody's way.
      if (current == null || (current.retired && Tuples.isBlank(current.order))) {
        return tombstone;
      }
      return current.retired ? later(tombstone, current.order) : current.order;
    }

    private int compareWithStanding(Version change) {
      byte[] standing = standing();
      return overrules || standing == null ? 1 : Tuples.compare(change.order, standing);
    }

    private boolean loses(int newer) {
      return newer < 0 || (newer == 0 && layout.rules.firstWinsTies());
    }
  }

  private static byte[] later(byte @Nullable [] a, byte[] b) {
    return a != null && Tuples.compare(a, b) > 0 ? a : b;
  }
}
