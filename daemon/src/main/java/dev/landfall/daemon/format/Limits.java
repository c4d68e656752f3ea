package dev.landfall.daemon.format;

/** Sizes past which a file fails, so that no file can take the process down. */
public final class Limits {
  public static final int FIELD_BYTES = 16 << 20;
  public static final int COLUMNS = 4096;
  public static final int NESTING = 100;

  /** A compressed file may expand this many times, once past {@link #EXPANSION_FREE_BYTES}. */
  public static final int EXPANSION = 1000;

  public static final long EXPANSION_FREE_BYTES = 1L << 30;

  private Limits() {}
}
