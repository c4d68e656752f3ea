/**
 * Folders on a local or mounted disk.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.source.local;

import org.jspecify.annotations.NullMarked;
