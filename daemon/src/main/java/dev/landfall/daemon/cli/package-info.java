/**
 * The command line: one class for each command, and what they share.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.cli;

import org.jspecify.annotations.NullMarked;
