package dev.landfall.catalog.merge;

import dev.landfall.catalog.manifest.Tombstones;
import dev.landfall.catalog.scan.LiveRows;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * The means to look at what a table holds.
 *
 * @param tombstoneTable null while there is none
 * @param committed whether the side rows of a batch count
 * @param newTombstones starts an empty set of tombstones for the batch
 */
public record Stored(
    LiveRows live,
    Indexes indexes,
    Supplier<@Nullable Table> tombstoneTable,
    LongPredicate committed,
    Supplier<Tombstones.Pending> newTombstones) {}
