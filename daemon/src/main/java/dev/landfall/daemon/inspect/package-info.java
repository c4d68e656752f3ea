/**
 * Looking without loading: how a table stands, and what a new source's files suggest.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.inspect;

import org.jspecify.annotations.NullMarked;
