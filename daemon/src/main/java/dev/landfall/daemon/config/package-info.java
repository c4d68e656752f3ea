/**
 * The configuration: its values, and the strict reading of its file.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.config;

import org.jspecify.annotations.NullMarked;
