package dev.landfall.catalog.manifest;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The stored rows that have this {@code _source_file}, and a {@code _loaded_at} in {@code [since,
 * until)}, in microseconds.
 */
public record RowSpan(String path, long since, long until) {
  public boolean covers(long loadedAt) {
    return loadedAt >= since && loadedAt < until;
  }

  static @Nullable String toJson(List<RowSpan> spans) {
    ArrayNode all = JsonNodeFactory.instance.arrayNode();
    spans.forEach(
        span ->
            all.addObject()
                .put("path", span.path)
                .put("since", span.since)
                .put("until", span.until));
    return spans.isEmpty() ? null : all.toString();
  }

  static List<RowSpan> fromJson(@Nullable String json) {
    return json == null
        ? List.of()
        : org.apache.iceberg.util.JsonUtil.parse(
            json,
            all ->
                all.valueStream()
                    .map(
                        span ->
                            new RowSpan(
                                span.path("path").asText(),
                                span.path("since").asLong(),
                                span.path("until").asLong()))
                    .toList());
  }
}
