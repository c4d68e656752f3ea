/**
 * Prefixes in S3 and in stores that speak its protocol.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.source.s3;

import org.jspecify.annotations.NullMarked;
