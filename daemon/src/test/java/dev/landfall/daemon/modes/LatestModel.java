package dev.landfall.daemon.modes;

import dev.landfall.daemon.modes.Scenario.Option;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Upsert and mirror without history: the newest change of each key. */
final class LatestModel extends KeyedModel {
  private final Map<List<Object>, Slot> slots = new HashMap<>();
  private Order truncated;

  /** A key's row, which may be soft-deleted or null, and the order of what last happened to it. */
  private static final class Slot {
    Map<String, Object> row;
    boolean live;
    Order order;
    Order written;
    Order deleted;

    /** If the row had a placeholder: the order of the change that gave its note, if any has. */
    Optional<Order> noteFrom;
  }

  LatestModel(Scenario scenario) {
    super(scenario);
  }

  @Override
  String write(List<Object> key, Order order, Map<String, Object> given) {
    Slot slot = slot(key);
    Map<String, Object> row = completed(given, slot.row, slot.live);
    boolean unchanged = slot.live && equalValues(row, slot.row);
    if (!unchanged && !mirror && loses(order, slot)) {
      return fillsGap(slot, order, given) ? "updated" : "stale";
    }
    if (given.containsKey("note")) {
      slot.noteFrom = slot.noteFrom != null && order.equals(slot.order) ? Optional.of(order) : null;
    } else if (slot.noteFrom == null) {
      slot.noteFrom = Optional.ofNullable(slot.row == null ? null : slot.written);
    }
    slot.written = order;
    if (unchanged) {
      return "unchanged";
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

  private boolean fillsGap(Slot slot, Order order, Map<String, Object> given) {
    if (!fillsGaps()
        || !slot.live
        || slot.noteFrom == null
        || !given.containsKey("note")
        || Stream.of(slot.noteFrom.orElse(null), slot.deleted, truncated)
            .anyMatch(since -> since != null && order.compareTo(since) < 0)) {
      return false;
    }
    slot.noteFrom = Optional.of(order);
    return !Objects.equals(slot.row.put("note", given.get("note")), given.get("note"));
  }

  @Override
  String delete(List<Object> key, Order order, Map<String, Object> cause) {
    Slot slot = slot(key);
    if (!order.isBlank()) {
      slot.deleted =
          slot.deleted == null || order.compareTo(slot.deleted) > 0 ? order : slot.deleted;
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
    slot.noteFrom = null;
    slot.row.put("_is_deleted", true);
    if (!scenario.has(Option.SOFT_DELETES)) {
      slot.row = null;
    }
  }
}
