package dev.landfall.daemon.modes;

import dev.landfall.daemon.modes.Change.Kind;
import dev.landfall.daemon.modes.Scenario.Option;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** How upserts and mirrors turn files into changes of keys, with or without history. */
abstract class KeyedModel extends Model {
  final boolean mirror;
  private Order mirrored;

  KeyedModel(Scenario scenario) {
    super(scenario);
    mirror = scenario.mode() == Scenario.Mode.MIRROR;
  }

  /** Returns the row's outcome. */
  abstract String write(List<Object> key, Order order, Map<String, Object> row);

  /** Returns the outcome of the delete, whose line is {@code cause}. */
  abstract String delete(List<Object> key, Order order, Map<String, Object> cause);

  abstract void truncate(Order order);

  /** Removes the keys that an export of this date lacks. */
  abstract void retain(Set<List<Object>> keys, Order date);

  @Override
  public void apply(Delivery delivery) {
    if (mirror) {
      applyExport(delivery);
      return;
    }
    for (int i = 0; i < delivery.changes().size(); i++) {
      Map<String, Object> row = rowOf(delivery, i);
      switch (delivery.changes().get(i).kind()) {
        case WRITE -> count(write(keyOf(row), orderOf(row, delivery), row));
        case DELETE -> count(delete(keyOf(row), orderOf(row, delivery), row));
        case TRUNCATE -> truncate(orderOf(row, delivery));
        case UNFIT -> count("rejected");
      }
    }
  }

  private void applyExport(Delivery delivery) {
    Order date = orderOf(delivery.changes().get(0).values(), delivery);
    if (mirrored != null && date.compareTo(mirrored) < 0) {
      return;
    }
    mirrored = date;
    Set<List<Object>> present = new HashSet<>();
    Map<List<Object>, Map<String, Object>> winners = new HashMap<>();
    for (int i = 0; i < delivery.changes().size(); i++) {
      Map<String, Object> row = rowOf(delivery, i);
      present.add(keyOf(row));
      if (delivery.changes().get(i).kind() == Kind.UNFIT) {
        count("rejected");
      } else {
        if (winners.containsKey(keyOf(row))) {
          count("stale");
        }
        winners.merge(
            keyOf(row), row, (first, last) -> scenario.has(Option.FIRST_WINS) ? first : last);
      }
    }
    winners.forEach((key, row) -> count(write(key, date, row)));
    retain(present, date);
  }

  /** The row once {@code stored}, which may be null, has filled in what it does not set. */
  Map<String, Object> completed(
      Map<String, Object> row, Map<String, Object> stored, boolean isUpdate) {
    Map<String, Object> whole = stored == null ? new HashMap<>() : new HashMap<>(stored);
    whole.putAll(row);
    if (isUpdate && scenario.has(Option.UPDATE_COLUMNS)) {
      whole.put("amount", stored.get("amount"));
    }
    return whole;
  }

  /** Whether a placeholder gets its value from the latest earlier change, whenever that arrives. */
  boolean fillsGaps() {
    return scenario.has(Option.DEBEZIUM)
        && (scenario.has(Option.ORDERED) || scenario.has(Option.HISTORY));
  }

  boolean equalValues(Map<String, Object> a, Map<String, Object> b) {
    return scenario.columns().stream()
        .filter(
            name -> !((mirror || scenario.has(Option.HISTORY)) && scenario.order().contains(name)))
        .allMatch(name -> Objects.equals(a.get(name), b.get(name)));
  }

  private List<Object> keyOf(Map<String, Object> row) {
    return scenario.key().stream().map(row::get).toList();
  }

  private Order orderOf(Map<String, Object> row, Delivery delivery) {
    return new Order(
        scenario.has(Option.HISTORY) && !scenario.has(Option.ORDERED)
            ? List.of(Instant.ofEpochSecond(delivery.modified()).atOffset(ZoneOffset.UTC))
            : scenario.order().stream().map(row::get).toList());
  }
}
