package dev.landfall.daemon.modes;

import java.util.Map;

/** One line of a file. A column that {@code values} lacks is absent, which is not null. */
public record Change(Kind kind, Map<String, Object> values) {
  /** What the line asks for. */
  public enum Kind {
    WRITE,
    DELETE,
    TRUNCATE,
    /** A write with a value that does not fit its column. */
    UNFIT
  }
}
