package dev.landfall.catalog.upkeep;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How long things are kept.
 *
 * @param keepSnapshots null unless the user has chosen: see {@link Retention}
 * @param keepTombstones null for forever
 */
public record Policy(
    @Nullable Duration keepSnapshots, Duration orphansAfter, @Nullable Duration keepTombstones) {}
