/**
 * Folders on a server, over any protocol that can list, read, rename and delete.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.source.tree;

import org.jspecify.annotations.NullMarked;
