/**
 * Keeps a table and its side tables small and quick, without changing what any query returns.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.catalog.maintenance;

import org.jspecify.annotations.NullMarked;
