package dev.landfall.catalog.merge;

/**
 * What one reading of one file has staged.
 *
 * @param file its place in the batch
 * @param time in microseconds: when its versions start, in a history without {@code sequence-by}
 */
public record StagedRows(int file, int reading, int rows, boolean truncates, long time) {}
