package dev.landfall.daemon.cdc;

import dev.landfall.catalog.merge.MergeRules;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.typing.NameRules;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** What a table's kind of feed means for the order of its changes. */
public final class FeedRules {
  private static final Pattern OF_THE_LOG =
      Pattern.compile(
          "(?i)(source|transaction)\\..*|ts_[mun]s|_commit_(version|timestamp)|__\\$.*");

  private FeedRules() {}

  /** {@code column} gives the table's name for a configured one. */
  public static MergeRules.Ordering of(TableConfig config, UnaryOperator<String> column) {
    MergeConfig merge = config.merge();
    List<String> declared = List.copyOf(config.columns().keySet());
    return new MergeRules.Ordering(
        hasPositions(merge),
        !merge.sequenceBy().stream().allMatch(OF_THE_LOG.asMatchPredicate())
            && !FlattenedPositions.areNamed(merge),
        merge.sequenceBy().stream()
            .filter(name -> NameRules.find(declared, name) >= 0)
            .map(column)
            .toList(),
        merge.cdc() != MergeConfig.Cdc.NONE
            && (!merge.partialUpdates() || merge.cdc() == MergeConfig.Cdc.DEBEZIUM));
  }

  /** Whether changes come with their place in a log. DMS's files in order are otherwise enough. */
  public static boolean hasPositions(MergeConfig merge) {
    return switch (merge.cdc()) {
      case DEBEZIUM -> true;
      case DMS -> !merge.sequenceBy().isEmpty() || merge.feed().unchanged() != null;
      case OP_COLUMN ->
          ChangeTables.isMarker(String.valueOf(merge.cdcColumn()))
              || FlattenedPositions.areNamed(merge);
      case DELETED_COLUMN -> FlattenedPositions.areNamed(merge);
      case NONE -> false;
    };
  }

  /** Whether the records are Debezium's without their envelopes, as the marker's name shows. */
  public static boolean isFlattened(MergeConfig merge) {
    return merge.cdcColumn() != null && merge.cdcColumn().matches("(?i)__(deleted|op)");
  }
}
