/**
 * Delimited text: finding its delimiter, and cutting it into fields without copying them.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.format.delimited;

import org.jspecify.annotations.NullMarked;
