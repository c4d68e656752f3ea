/**
 * HDFS, and the other stores that Hadoop has a connector for.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.source.hadoop;

import org.jspecify.annotations.NullMarked;
