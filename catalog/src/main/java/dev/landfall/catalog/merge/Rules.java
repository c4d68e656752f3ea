package dev.landfall.catalog.merge;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the rows of one key relate. Names are exactly those of the table's columns.
 *
 * @param key empty in modes without one
 * @param exports each batch is one full export, whose {@code sequenceBy} column dates it and is not
 *     compared
 * @param updateColumns null where an update changes every column
 */
public record Rules(
    List<String> key,
    List<String> sequenceBy,
    boolean exports,
    boolean firstWinsTies,
    boolean softDeletes,
    @Nullable List<String> updateColumns,
    boolean history) {
  public static final Rules UNKEYED =
      new Rules(List.of(), List.of(), false, false, false, null, false);
}
