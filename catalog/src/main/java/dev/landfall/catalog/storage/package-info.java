/**
 * Reads and writes a warehouse's files: on a local disk, in S3 or through Hadoop.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.catalog.storage;

import org.jspecify.annotations.NullMarked;
