/**
 * Compressed files and zip archives, unpacked within limits. A fault in their bytes fails the file;
 * a fault of the source is never taken for one.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.format.archive;

import org.jspecify.annotations.NullMarked;
