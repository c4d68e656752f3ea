/**
 * What a batch of incoming rows does to a table. Rows are staged first, a mode then decides which
 * of them are written and which stored rows go, and only that is written.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.catalog.merge;

import org.jspecify.annotations.NullMarked;
