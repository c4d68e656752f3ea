/**
 * One file to typed, checked rows in the shape of its table: names, inference, change feeds and
 * rejects.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.read;

import org.jspecify.annotations.NullMarked;
