package dev.landfall.daemon.modes;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Append, where a file replaces its own earlier rows, and replace-partitions. */
final class UnkeyedModel extends Model {
  private final List<Map<String, Object>> rows = new ArrayList<>();

  UnkeyedModel(Scenario scenario) {
    super(scenario);
  }

  @Override
  public void apply(Delivery delivery) {
    List<Map<String, Object>> incoming = new ArrayList<>();
    for (int i = 0; i < delivery.changes().size(); i++) {
      boolean fits = delivery.changes().get(i).kind() == Change.Kind.WRITE;
      count(fits ? "inserted" : "rejected");
      if (fits) {
        incoming.add(rowOf(delivery, i));
      }
    }
    String unit = scenario.mode() == Scenario.Mode.APPEND ? "_source_file" : "part";
    List<Object> replaced = incoming.stream().map(row -> row.get(unit)).toList();
    rows.stream().filter(row -> replaced.contains(row.get(unit))).forEach(row -> count("removed"));
    rows.removeIf(row -> replaced.contains(row.get(unit)));
    rows.addAll(incoming);
  }

  @Override
  public List<Map<String, Object>> rows() {
    return rows;
  }
}
