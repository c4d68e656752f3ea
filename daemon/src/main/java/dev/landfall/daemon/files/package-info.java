/**
 * From a listing and the manifest to the files that are due, in the order in which they apply.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.files;

import org.jspecify.annotations.NullMarked;
