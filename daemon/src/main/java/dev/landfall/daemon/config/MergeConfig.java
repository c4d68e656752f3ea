package dev.landfall.daemon.config;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How incoming rows change the table.
 *
 * @param cdcColumn set exactly for {@code OP_COLUMN} and {@code DELETED_COLUMN}
 */
public record MergeConfig(
    Mode mode,
    List<String> key,
    List<String> sequenceBy,
    boolean firstWinsTies,
    Cdc cdc,
    @Nullable String cdcColumn,
    boolean softDeletes,
    boolean partialUpdates,
    @Nullable List<String> updateColumns,
    boolean history,
    FeedConfig feed) {
  /** For a feed whose producer has its default settings. */
  public MergeConfig(
      Mode mode,
      List<String> key,
      List<String> sequenceBy,
      boolean firstWinsTies,
      Cdc cdc,
      @Nullable String cdcColumn,
      boolean softDeletes,
      boolean partialUpdates,
      @Nullable List<String> updateColumns,
      boolean history) {
    this(
        mode,
        key,
        sequenceBy,
        firstWinsTies,
        cdc,
        cdcColumn,
        softDeletes,
        partialUpdates,
        updateColumns,
        history,
        FeedConfig.DEFAULT);
  }

  /** The values of {@code mode}. */
  public enum Mode {
    APPEND,
    UPSERT,
    MIRROR,
    REPLACE_PARTITIONS
  }

  /** How a file says what each row asks for. */
  public enum Cdc {
    NONE,
    OP_COLUMN,
    DELETED_COLUMN,
    DEBEZIUM,
    DMS
  }

  public boolean keyed() {
    return mode == Mode.UPSERT || mode == Mode.MIRROR;
  }

  Fingerprint fingerprint() {
    return feed.addTo(new Fingerprint())
        .with("mode", mode)
        .with("key", key)
        .with("sequenceBy", sequenceBy)
        .with("firstWinsTies", firstWinsTies)
        .with("cdc", cdc)
        .with("cdcColumn", cdcColumn)
        .with("softDeletes", softDeletes)
        .with("partialUpdates", partialUpdates)
        .with("updateColumns", updateColumns)
        .with("history", history);
  }
}
