package dev.landfall.daemon.cdc;

import java.util.List;

/**
 * What one file of a change feed showed of its source.
 *
 * @param placed whether a log's positions order all of its changes
 * @param tables the source tables of its events
 * @param truncates whether it has a truncate
 * @param columns each set of columns that its whole rows had, in order of appearance
 */
public record FeedFacts(
    boolean placed, List<String> tables, boolean truncates, List<List<String>> columns) {
  public static final FeedFacts NONE = new FeedFacts(false, List.of(), false, List.of());
}
