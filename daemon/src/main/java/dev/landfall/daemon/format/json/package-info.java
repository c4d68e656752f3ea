/**
 * JSON as lines, as an array or as objects one after another. Jackson checks the syntax; values
 * stay slices of the record's bytes.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.format.json;

import org.jspecify.annotations.NullMarked;
