/**
 * Chooses the kind of source from its address.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.source.open;

import org.jspecify.annotations.NullMarked;
