/**
 * The FTP protocol, plain and over TLS.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.source.ftp;

import org.jspecify.annotations.NullMarked;
