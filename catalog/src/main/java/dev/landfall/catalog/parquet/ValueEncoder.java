package dev.landfall.catalog.parquet;

import dev.landfall.catalog.rows.Column;
import org.apache.parquet.column.statistics.Statistics;

/**
 * Encodes the values of one column chunk, nulls aside, a page at a time.
 *
 * <p>A dictionary is used on parquet-java's terms, so that files come out the same size: if it
 * makes the first page smaller, and until it is full. The rest of the chunk is plain.
 */
interface ValueEncoder {
  /** The end of the longest run from {@code from}, of one row or more, that fits in the bytes. */
  int fitting(Column column, int from, int to, long bytes);

  /** Adds to the page the cells of these rows, none of which is null. */
  void add(Column column, int from, int to);

  /** What the page's values would take in plain encoding. */
  long plainBytes();

  /** What the page's values and the dictionary take in memory. */
  long memory();

  /**
   * Appends the page's values to {@code out}, widens the bounds to them, and starts a new page.
   *
   * @return whether they were written as dictionary ids
   */
  boolean endPage(PageScratch scratch, PageBuffer out, Statistics<?> bounds);

  /** Appends the dictionary that the chunk's pages refer to, and gives its number of entries. */
  int writeDictionary(PageBuffer out);

  /** The length of that dictionary so far. */
  long dictionaryBytes();
}
