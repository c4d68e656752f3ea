/**
 * What all sources share: reading exactly one version of a file, and naming its archived copy.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.source.version;

import org.jspecify.annotations.NullMarked;
