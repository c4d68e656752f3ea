/**
 * The failures that Landfall expects, one type for each thing that the user must do about it.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.catalog.error;

import org.jspecify.annotations.NullMarked;
