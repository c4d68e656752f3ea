package dev.landfall.daemon.modes;

import java.util.Random;

/** The ways in which a table's rows are changed. */
enum Writing {
  POSITION_DELETES,
  DELETION_VECTORS,
  COPY_ON_WRITE;

  String settings(Random random) {
    return switch (this) {
      case POSITION_DELETES -> "format-version: 2";
      case DELETION_VECTORS -> "format-version: 3";
      case COPY_ON_WRITE -> "write: copy-on-write, format-version: " + (2 + random.nextInt(2));
    };
  }
}
