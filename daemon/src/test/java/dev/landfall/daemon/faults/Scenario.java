package dev.landfall.daemon.faults;

import dev.landfall.daemon.Lake;

/** The tables under test: every mode, and every way of storing a change. */
enum Scenario {
  APPEND("on-remove: delete-rows", "watermark: {column: at, late: skip}"),
  APPEND_AND_MOVE("after-load: {move-to: archive}", "mode: append"),
  APPEND_AND_DELETE("after-load: delete", "mode: append"),
  UPSERT("", Scenario.CHANGES + ", partition-by: part"),
  UPSERT_WITH_VECTORS("", Scenario.CHANGES + ", format-version: 3"),
  UPSERT_IN_FILE_ORDER("", "key: id, write: copy-on-write, watermark: {column: at, late: load}"),
  HISTORY("", Scenario.CHANGES + ", history: true"),
  MIRROR("", "mode: mirror, key: id"),
  REPLACE_PARTITIONS("", "mode: replace-partitions, partition-by: part");

  private static final String CHANGES = "key: id, sequence-by: at, cdc: {op-column: op}";

  private final String source;
  private final String table;

  Scenario(String source, String table) {
    this.source = source;
    this.table = table;
  }

  /** The {@code tables} section of a configuration. */
  String yaml(int filesPerBatch) {
    return "tables:\n  %s: {source: {path: landing, settle: 0s, on-change: replace, %s}, columns: {v: long}, on-failure: continue, batch: {max-files: %d}, %s}\n"
        .formatted(Lake.TABLE, source, filesPerBatch, table);
  }

  /** Whether files hold inserts and deletes that {@code at} puts in order. */
  boolean hasChanges() {
    return table.startsWith(CHANGES);
  }

  boolean hasWatermark() {
    return table.contains("watermark");
  }

  boolean takesFilesAway() {
    return source.startsWith("after-load");
  }

  static Scenario of(long seed) {
    return values()[Math.floorMod(seed, values().length)];
  }
}
