/**
 * A table's past: what each snapshot holds, and how two of them differ.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.catalog.history;

import org.jspecify.annotations.NullMarked;
