/**
 * Decides when a table is due for maintenance.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.maintenance;

import org.jspecify.annotations.NullMarked;
