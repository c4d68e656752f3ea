package dev.landfall.daemon.format.binary;

import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.Limits;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Holds one file to the {@link Limits}, and collects the defects of the batch being read. */
final class LimitChecker {
  /** How much of a file a reader may hold at once; the rest is for writers and other readers. */
  static final int HELD_BYTES = (int) Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 3);

  private Map<Integer, String> defects = new HashMap<>();
  private long rowsBefore;
  private int row;
  private long cellBytes;
  private int leaves;
  private int ids;

  /** A field id that this file has not used yet. */
  int nextId() {
    return ++ids;
  }

  void countColumn() {
    if (++leaves > Limits.COLUMNS) {
      throw new BadFileException(
          "the file has more than " + Limits.COLUMNS + " columns, nested ones included; split it");
    }
  }

  static void limitNesting(int depth) {
    if (depth > Limits.NESTING) {
      throw new BadFileException(
          "the file has more than " + Limits.NESTING + " levels of nesting; flatten it");
    }
  }

  /** Refuses to hold {@code bytes} of a file at once, if that would crowd the heap. */
  static void limitHeld(long bytes, String what, String remedy) {
    if (bytes > HELD_BYTES) {
      throw new BadFileException(
          String.format(
              Locale.ROOT,
              "%s would take %d MB at once, over a third of the heap; unless the file is corrupt,"
                  + " %s or raise -Xmx",
              what,
              bytes >> 20,
              remedy));
    }
  }

  /** Starts on a top-level cell in this row of the batch. */
  void startCell(int row) {
    this.row = row;
    cellBytes = 0;
  }

  /** Counts towards the size of the current cell, of which nested values are all part. */
  void charge(String path, long bytes) {
    cellBytes += Math.min(bytes, Integer.MAX_VALUE);
    if (cellBytes > Limits.FIELD_BYTES) {
      throw new BadFileException(
          String.format(
              Locale.ROOT,
              "record %d, column %s: a field is larger than %d MB; shorten it or leave it out",
              rowsBefore + row + 1,
              path,
              Limits.FIELD_BYTES >> 20));
    }
  }

  void defect(String path, String problem) {
    defects.putIfAbsent(row, "column " + path + ": " + problem);
  }

  long rowsBefore() {
    return rowsBefore;
  }

  /** The defects of the batch, by row. */
  Map<Integer, String> endBatch(int size) {
    Map<Integer, String> found = defects;
    defects = new HashMap<>();
    rowsBefore += size;
    return found;
  }
}
