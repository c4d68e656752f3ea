/**
 * Checks that a table is as Landfall would have left it. Nothing here changes a table.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.catalog.audit;

import org.jspecify.annotations.NullMarked;
