package dev.landfall.catalog.audit;

import java.util.List;

/**
 * One kind of fault in a table.
 *
 * @param check a short name for the kind
 * @param count how often it occurs
 * @param examples a few of the places
 * @param advice what to do about it
 */
public record Finding(
    String check, String problem, long count, List<String> examples, String advice) {}
