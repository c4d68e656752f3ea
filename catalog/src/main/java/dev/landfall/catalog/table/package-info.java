/**
 * A user's table together with its side tables: its schema's evolution, and the batch that changes
 * them all at once.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.catalog.table;

import org.jspecify.annotations.NullMarked;
