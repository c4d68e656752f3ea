package dev.landfall.daemon.modes;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.landfall.daemon.modes.Scenario.Option;
import java.util.List;
import java.util.stream.Collectors;

/** One file of a history, with its modification time in seconds. */
public record Delivery(String name, long modified, List<Change> changes) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The file's content, in JSON Lines. */
  public String text(Scenario scenario) {
    return changes.stream()
        .map(
            change ->
                (scenario.has(Option.DEBEZIUM) ? envelope(change) : line(change, scenario)) + "\n")
        .collect(Collectors.joining());
  }

  private static JsonNode line(Change change, Scenario scenario) {
    ObjectNode row = JSON.valueToTree(change.values());
    if (change.kind() == Change.Kind.UNFIT) {
      row.put("amount", "plenty");
    }
    if (scenario.mode() == Scenario.Mode.UPSERT) {
      row.put("op", change.kind() == Change.Kind.DELETE ? "D" : "U");
    }
    if (scenario.mode() == Scenario.Mode.MIRROR) {
      row.remove("seq");
    }
    return row;
  }

  private static JsonNode envelope(Change change) {
    ObjectNode row = JSON.valueToTree(change.values());
    ObjectNode envelope = JSON.createObjectNode().putNull("before").putNull("after");
    envelope.putObject("source").set("lsn", row.remove("source_lsn"));
    return switch (change.kind()) {
      case TRUNCATE -> envelope.put("op", "t");
      case DELETE -> envelope.put("op", "d").set("before", row);
      case WRITE, UNFIT ->
          envelope
              .put("op", "u")
              .set(
                  "after", row.has("note") ? row : row.put("note", "__debezium_unavailable_value"));
    };
  }
}
