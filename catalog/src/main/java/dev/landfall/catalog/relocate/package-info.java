/** Finds out that a local warehouse was copied or moved, and makes it use its own files. */
@NullMarked
package dev.landfall.catalog.relocate;

import org.jspecify.annotations.NullMarked;
