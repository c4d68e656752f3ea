/**
 * Landfall measured beside Spark, PyIceberg and DuckDB, each in a process of its own.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.bench;

import org.jspecify.annotations.NullMarked;
