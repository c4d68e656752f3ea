/**
 * Rows of cells as a parser finds them, and the batches of columns that they are turned into.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.format.grid;

import org.jspecify.annotations.NullMarked;
