/**
 * Reading what a snapshot holds: its data files, which of their rows are deleted, and the rest.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.catalog.scan;

import org.jspecify.annotations.NullMarked;
