package dev.landfall.daemon.config;

import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * How a derived table follows its upstream.
 *
 * @param sql null where the rows added upstream are the input as they are
 * @param refreshBy expressions over the upstream row, by the key column that each gives
 */
public record Derivation(
    TableIdentifier from, @Nullable String sql, Map<String, String> refreshBy) {
  Fingerprint fingerprint() {
    return new Fingerprint().with("from", from).with("sql", sql).with("refreshBy", refreshBy);
  }
}
