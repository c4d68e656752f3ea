package dev.landfall.daemon.cdc;

import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.format.RawBatch;
import dev.landfall.daemon.format.RawReader;
import java.util.List;
import java.util.stream.Stream;

/** The layout of what AWS Database Migration Service writes. */
public final class Dms {
  static final String OP = "Op";

  private Dms() {}

  /** Whether the file at this path is part of a full load, rather than a file of changes. */
  public static boolean isFullLoad(String path) {
    return path.startsWith("LOAD", path.lastIndexOf('/') + 1);
  }

  /**
   * The names for a file without a header. A full load leads with {@code Op} only if the task was
   * told to write it, which shows as one field too many that holds {@code I}.
   */
  public static List<String> names(String path, List<String> configured, List<String> firstRow) {
    if (isFullLoad(path) && !(firstRow.size() > configured.size() && firstRow.get(0).equals("I"))) {
      return configured;
    }
    return Stream.concat(Stream.of(OP), configured.stream()).toList();
  }

  /** Whether every row leads with an {@code Op} of {@code I}. If not, that field is data. */
  public static boolean onlyInserts(RawReader reader) {
    for (RawBatch batch = reader.next(); batch != null; batch = reader.next()) {
      if (batch.names().indexOf(OP) != 0 || !(batch.column(0) instanceof Cells cells)) {
        return false;
      }
      for (int row = 0; row < batch.size(); row++) {
        if (!cells.text(row).equals("I")) {
          return false;
        }
      }
    }
    return true;
  }
}
