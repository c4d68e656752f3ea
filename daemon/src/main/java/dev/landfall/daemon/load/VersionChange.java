package dev.landfall.daemon.load;

import dev.landfall.daemon.compare.VersionDiff;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a file's new version relates to its loaded one.
 *
 * @param storedKeys how many keys have their row from the loaded version; in {@code upsert} only
 * @param lostKeys how many of those the new one lacks
 * @param retractable those keys, as text, under {@code on-change: retract}; null if they are too
 *     many, or if taking them back would also take an earlier file's row
 */
record VersionChange(
    VersionDiff rows, long storedKeys, long lostKeys, @Nullable List<List<String>> retractable) {}
