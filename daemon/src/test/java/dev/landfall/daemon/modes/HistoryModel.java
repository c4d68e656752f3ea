package dev.landfall.daemon.modes;

import dev.landfall.daemon.modes.Scenario.Option;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** History as a sorted log of each key's events, from which the ranges follow. */
final class HistoryModel extends KeyedModel {
  private static final Event DELETE = new Event(null, true);

  private final Map<List<Object>, NavigableMap<Order, Event>> logs = new HashMap<>();
  private final NavigableMap<Order, Event> truncates = new TreeMap<>();

  /** With both, a version that a delete without ordering values ended where it began. */
  private record Event(Map<String, Object> row, boolean deleted) {}

  HistoryModel(Scenario scenario) {
    super(scenario);
  }

  @Override
  String write(List<Object> key, Order order, Map<String, Object> given) {
    NavigableMap<Order, Event> log = log(key);
    Map<String, Object> before = validAt(log, order);
    Map<String, Object> row = completed(given, before, before != null);
    if (before != null && equalValues(row, before)) {
      return "unchanged";
    }
    if (log.containsKey(order) && scenario.has(Option.FIRST_WINS)) {
      return "stale";
    }
    if (log.containsKey(order) && before != null) {
      row.put(IDENTITY, before.get(IDENTITY));
    }
    log.put(order, new Event(row, false));
    return before == null ? "inserted" : "updated";
  }

  @Override
  String delete(List<Object> key, Order order, Map<String, Object> cause) {
    NavigableMap<Order, Event> log = log(key);
    if (order.isBlank()) {
      if (log.isEmpty() || log.lastEntry().getValue().deleted()) {
        return "unchanged";
      }
      log.put(log.lastKey(), new Event(log.lastEntry().getValue().row(), true));
      return "deleted";
    }
    if (scenario.has(Option.FIRST_WINS) && log.containsKey(order) && !log.get(order).deleted()) {
      return "stale";
    }
    return close(log, order) ? "deleted" : "unchanged";
  }

  @Override
  void truncate(Order order) {
    truncates.put(order, DELETE);
    retain(Set.of(), order);
  }

  @Override
  void retain(Set<List<Object>> keys, Order date) {
    logs.forEach(
        (key, log) -> {
          if (!keys.contains(key) && close(log, date)) {
            count("removed");
          }
        });
  }

  @Override
  public List<Map<String, Object>> rows() {
    List<Map<String, Object>> rows = new ArrayList<>();
    for (NavigableMap<Order, Event> log : logs.values()) {
      log.forEach(
          (order, event) -> {
            if (event.row() != null) {
              Order end = event.deleted() ? order : log.higherKey(order);
              Map<String, Object> row = new HashMap<>(event.row());
              row.put("_valid_from", order.values().get(0));
              row.put("_valid_to", end == null ? null : end.values().get(0));
              row.put("_is_current", end == null);
              rows.add(row);
            }
          });
    }
    return rows;
  }

  private NavigableMap<Order, Event> log(List<Object> key) {
    return logs.computeIfAbsent(key, unused -> new TreeMap<>(truncates));
  }

  private static boolean close(NavigableMap<Order, Event> log, Order order) {
    boolean valid = validAt(log, order) != null;
    if (valid || !log.containsKey(order)) {
      log.put(order, DELETE);
    }
    return valid;
  }

  private static Map<String, Object> validAt(NavigableMap<Order, Event> log, Order order) {
    Map.Entry<Order, Event> last = log.floorEntry(order);
    return last == null || last.getValue().deleted() ? null : last.getValue().row();
  }
}
