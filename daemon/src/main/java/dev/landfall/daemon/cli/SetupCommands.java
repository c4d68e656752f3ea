package dev.landfall.daemon.cli;

import java.util.List;

/** The commands that set Landfall up and watch it. */
final class SetupCommands {
  static final List<Commands.Entry> ALL = List.of();

  private SetupCommands() {}
}
