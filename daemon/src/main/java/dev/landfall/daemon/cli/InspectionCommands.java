package dev.landfall.daemon.cli;

import java.util.List;

/** The commands that look at tables. */
final class InspectionCommands {
  static final List<Commands.Entry> ALL = List.of();

  private InspectionCommands() {}
}
