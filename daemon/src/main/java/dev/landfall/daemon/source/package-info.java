/**
 * The places where files land, behind one interface.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.source;

import org.jspecify.annotations.NullMarked;
