/**
 * One data file at a time: column batches to Parquet, and back.
 *
 * <p>Internal: not an API, and free to change in any release.
 */
@NullMarked
package dev.landfall.catalog.parquet;

import org.jspecify.annotations.NullMarked;
