package dev.landfall.daemon.modes;

import dev.landfall.daemon.modes.Scenario.Option;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Upsert and mirror without history: the newest change of each key. */
final class LatestModel extends KeyedModel {
  private final Map<List<Object>, Slot> slots = new HashMap<>();
  private Order truncated;

  /** A key's row, which may be soft-deleted or null, and the order of what last happened to it. */
  private static final class Slot {
    Map<String, Object> row;
    boolean live;
    Order order;
  }

  LatestModel(Scenario scenario) {
    super(scenario);
  }

  @Override
  String write(List<Object> key, Order order, Map<String, Object> given) {
    Slot slot = slot(key);
    Map<String, Object> row = completed(given, slot.row, slot.live);
    if (slot.live && equalValues(row, slot.row)) {
      return "unchanged";
    }
    if (!mirror && loses(order, slot)) {
      return "stale";
    }
    String outcome = slot.live ? "updated" : "inserted";
    if (slot.row != null) {
      row.put(IDENTITY, slot.row.get(IDENTITY));
    }
    row.put("_is_deleted", false);
    slot.row = row;
    slot.live = true;
    slot.order = order;
    return outcome;
  }

  @Override
  String delete(List<Object> key, Order order, Map<String, Object> cause) {
    Slot slot = slot(key);
    if (!order.isBlank()) {
      if (loses(order, slot)) {
        return slot.live ? "stale" : "unchanged";
      }
      slot.order = order;
    }
    if (!slot.live) {
      return "unchanged";
    }
    slot.row.put("_source_file", cause.get("_source_file"));
    slot.row.put("_source_line", cause.get("_source_line"));
    retire(slot);
    return "deleted";
  }

  @Override
  void truncate(Order order) {
    if (truncated == null || order.compareTo(truncated) > 0) {
      truncated = order;
    }
    for (Slot slot : slots.values()) {
      if (slot.order == null || order.compareTo(slot.order) >= 0) {
        slot.order = order;
        remove(slot);
      }
    }
  }

  @Override
  void retain(Set<List<Object>> keys, Order date) {
    slots.forEach(
        (key, slot) -> {
          if (!keys.contains(key)) {
            remove(slot);
          }
        });
  }

  @Override
  public List<Map<String, Object>> rows() {
    return slots.values().stream().map(slot -> slot.row).filter(Objects::nonNull).toList();
  }

  private Slot slot(List<Object> key) {
    return slots.computeIfAbsent(
        key,
        unused -> {
          Slot slot = new Slot();
          slot.order = truncated;
          return slot;
        });
  }

  private boolean loses(Order order, Slot slot) {
    if (slot.order == null || (!slot.live && slot.order.isBlank())) {
      return false;
    }
    int newer = order.compareTo(slot.order);
    return newer < 0 || (newer == 0 && scenario.has(Option.FIRST_WINS));
  }

  private void remove(Slot slot) {
    if (slot.live) {
      count("removed");
      retire(slot);
    }
  }

  private void retire(Slot slot) {
    slot.live = false;
    slot.row.put("_is_deleted", true);
    if (!scenario.has(Option.SOFT_DELETES)) {
      slot.row = null;
    }
  }
}
