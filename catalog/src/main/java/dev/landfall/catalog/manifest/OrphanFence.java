package dev.landfall.catalog.manifest;

import dev.landfall.catalog.commit.Draft;
import java.util.Map;
import java.util.UUID;

/**
 * A table property that changes just before orphans are removed. Files that were written under an
 * earlier value may be gone, and must not be committed.
 */
public final class OrphanFence {
  private static final String KEY = "landfall.fence";

  private OrphanFence() {}

  public static String of(Map<String, String> properties) {
    return properties.getOrDefault(KEY, "");
  }

  public static Draft raise(Draft draft) {
    draft.edit(builder -> builder.setProperties(Map.of(KEY, UUID.randomUUID().toString())));
    return draft;
  }
}
