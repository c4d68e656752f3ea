/**
 * A user's SQL over the catalog: which tables, snapshots, columns and rows it needs, and its
 * result.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.query;

import org.jspecify.annotations.NullMarked;
