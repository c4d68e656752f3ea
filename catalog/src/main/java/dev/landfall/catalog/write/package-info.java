/**
 * Batches of rows to a table's data files, grouped by partition, and positions to its delete files.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.catalog.write;

import org.jspecify.annotations.NullMarked;
