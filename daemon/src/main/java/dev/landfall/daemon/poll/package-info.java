/**
 * Polling: one table from its source to its commits, and all tables once or for good.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.poll;

import org.jspecify.annotations.NullMarked;
