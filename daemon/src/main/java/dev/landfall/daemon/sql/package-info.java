/**
 * Users' SQL on an embedded DuckDB that sees only the rows it is handed. Its native library loads
 * when the first session opens.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.daemon.sql;

import org.jspecify.annotations.NullMarked;
