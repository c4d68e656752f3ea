/**
 * Change feeds: what each record asks for, and the row inside an envelope.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.cdc;

import org.jspecify.annotations.NullMarked;
