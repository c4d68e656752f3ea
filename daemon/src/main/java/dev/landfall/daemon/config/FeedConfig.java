package dev.landfall.daemon.config;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How the producer of a change feed was set.
 *
 * @param tables globs of the source tables that belong together; empty for one table
 * @param unchanged what stands for a value that the log lacks; null for the producer's default
 * @param logicalTypes by column, Debezium's name of a time type that no schema gives
 * @param opInLoad null where the rows tell
 * @param beforePrefix null for DMS's default
 * @param trims whether {@code format.trim: true} is written
 * @param onRemoveWritten whether {@code source.on-remove} is
 */
public record FeedConfig(
    List<String> tables,
    @Nullable String unchanged,
    Map<String, String> logicalTypes,
    @Nullable Boolean opInLoad,
    @Nullable String beforePrefix,
    boolean trims,
    boolean onRemoveWritten) {
  public static final FeedConfig DEFAULT =
      new FeedConfig(List.of(), null, Map.of(), null, null, false, false);

  private static final List<String> LOGICAL_TYPES =
      List.of(
          "Date", "Time", "MicroTime", "NanoTime", "Timestamp", "MicroTimestamp", "NanoTimestamp");

  static FeedConfig ofDebezium(Setting debezium) {
    debezium.allow("tables", "unchanged", "logical-types");
    return new FeedConfig(
        debezium.get("tables").list(Setting::text),
        debezium.get("unchanged").orNull(Setting::text),
        debezium.get("logical-types").map(FeedConfig::logicalType),
        null,
        null,
        false,
        false);
  }

  static FeedConfig ofDms(Setting dms, Setting table) {
    dms.allow("op-in-load", "unchanged", "before-prefix");
    return new FeedConfig(
        List.of(),
        dms.get("unchanged").orNull(Setting::text),
        Map.of(),
        dms.get("op-in-load").orNull(Setting::flag),
        dms.get("before-prefix").orNull(Setting::text),
        !table.get("format").isText() && table.get("format").get("trim").is("true"),
        !table.get("source").isText() && table.get("source").get("on-remove").isSet());
  }

  private static String logicalType(Setting type) {
    return LOGICAL_TYPES.stream()
        .filter(name -> type.is(name) || type.is("io.debezium.time." + name))
        .findFirst()
        .orElseThrow(() -> type.expected("one of: " + String.join(", ", LOGICAL_TYPES)));
  }

  Fingerprint addTo(Fingerprint merge) {
    return merge
        .with("tables", tables, List.of())
        .with("unchanged", unchanged)
        .with("logicalTypes", logicalTypes, Map.of())
        .with("opInLoad", opInLoad)
        .with("beforePrefix", beforePrefix);
  }
}
