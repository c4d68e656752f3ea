package dev.landfall.daemon.cli;

import java.util.List;

/** The commands that look after tables. */
final class UpkeepCommands {
  static final List<Commands.Entry> ALL =
      List.of(new Commands.Entry("maintain", () -> new MaintainCommand()));

  private UpkeepCommands() {}
}
