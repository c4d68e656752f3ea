/**
 * A listed file's bytes, hashed as they are read, and fetched ahead where the source is far away.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.fetch;

import org.jspecify.annotations.NullMarked;
