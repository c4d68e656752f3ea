/**
 * Opens the catalogs that users run, and the storage beneath them.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.catalog.open;

import org.jspecify.annotations.NullMarked;
