/**
 * Plain log lines on standard error, for Landfall and its libraries.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.log;

import org.jspecify.annotations.NullMarked;
