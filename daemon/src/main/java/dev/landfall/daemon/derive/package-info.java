/**
 * Tables that follow another table: by the rows added to it, or by a query over it.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.derive;

import org.jspecify.annotations.NullMarked;
