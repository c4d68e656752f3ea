/**
 * The SFTP protocol.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.source.sftp;

import org.jspecify.annotations.NullMarked;
