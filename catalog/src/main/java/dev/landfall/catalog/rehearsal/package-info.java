/**
 * A catalog that takes commits and forgets them, so that a dry run is the real run.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.catalog.rehearsal;

import org.jspecify.annotations.NullMarked;
