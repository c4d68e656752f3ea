package dev.landfall.daemon.cli;

import java.util.List;

/** The commands that look at tables. */
final class InspectionCommands {
  static final List<Commands.Entry> ALL =
      List.of(
          new Commands.Entry("query", () -> new QueryCommand()),
          new Commands.Entry("snapshots", () -> new SnapshotsCommand()),
          new Commands.Entry("tag", () -> new TagCommand()),
          new Commands.Entry("changes", () -> new ChangesCommand()),
          new Commands.Entry("trace", () -> new TraceCommand()),
          new Commands.Entry("verify", () -> new VerifyCommand()));

  private InspectionCommands() {}
}
