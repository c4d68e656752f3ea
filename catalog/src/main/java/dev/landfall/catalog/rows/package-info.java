/**
 * Rows in memory, as batches of columns of primitives and UTF-8 bytes.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.catalog.rows;

import org.jspecify.annotations.NullMarked;
