/**
 * Runs Landfall's rounds as Spark jobs. It holds none of the rules: tasks and rows are bytes to it.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.spark;

import org.jspecify.annotations.NullMarked;
