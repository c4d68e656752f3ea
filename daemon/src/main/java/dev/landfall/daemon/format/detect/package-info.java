/**
 * The way in: tells what a file is from its name and its first bytes, unpacks it, and opens its
 * reader.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.format.detect;

import org.jspecify.annotations.NullMarked;
