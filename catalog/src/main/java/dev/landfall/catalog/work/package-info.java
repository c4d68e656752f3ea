/**
 * What a load runs on: threads, temporary files and the clock.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.catalog.work;

import org.jspecify.annotations.NullMarked;
