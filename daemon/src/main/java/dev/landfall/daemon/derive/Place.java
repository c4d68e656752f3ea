package dev.landfall.daemon.derive;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.landfall.catalog.merge.Lineages.Origin;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/**
 * How far a table has followed its upstream. It is kept in the notes of each batch, so it commits
 * and rolls back with the rows.
 *
 * @param table the upstream's UUID
 * @param snapshot null before the first
 * @param recipe stands for all else that a query's result depends on; empty without {@code sql}
 * @param pending rows of that snapshot which are yet to load
 * @param tried stands for the upstream and the settings under which nothing more could be done
 * @param time in microseconds: when the last versions started, in a history
 */
record Place(
    String table,
    @Nullable Long snapshot,
    String recipe,
    List<Origin> pending,
    String tried,
    long time) {
  private static final String FIELD = "upstream";

  static Place start(Table upstream, String recipe) {
    return new Place(upstream.uuid().toString(), null, recipe, List.of(), "", 0);
  }

  static @Nullable Place of(@Nullable String notes) {
    JsonNode json = notes == null ? null : JsonUtil.parse(notes, all -> all).get(FIELD);
    if (json == null) {
      return null;
    }
    List<Origin> pending =
        json.path("pending")
            .valueStream()
            .map(origin -> new Origin(origin.path(0).textValue(), number(origin.path(1))))
            .toList();
    return new Place(
        json.path("table").asText(),
        number(json.path("snapshot")),
        json.path("recipe").asText(),
        pending,
        json.path("tried").asText(),
        json.path("time").asLong());
  }

  Place tried(String attempt) {
    return new Place(table, snapshot, recipe, pending, attempt, time);
  }

  ObjectNode toNotes() {
    ObjectNode notes = JsonNodeFactory.instance.objectNode();
    ObjectNode json =
        notes
            .putObject(FIELD)
            .put("table", table)
            .put("snapshot", snapshot)
            .put("recipe", recipe)
            .put("tried", tried)
            .put("time", time);
    ArrayNode origins = json.putArray("pending");
    pending.forEach(origin -> origins.addArray().add(origin.path()).add(origin.loadedAt()));
    return notes;
  }

  private static @Nullable Long number(JsonNode json) {
    return json.isNumber() ? json.longValue() : null;
  }
}
