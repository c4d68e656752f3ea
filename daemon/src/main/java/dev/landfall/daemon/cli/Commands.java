package dev.landfall.daemon.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every command, in the order of the help. */
final class Commands {
  /** Use lambdas, not {@code ::new}, which would load every command's class on each start. */
  static final List<Entry> ALL =
      Stream.of(InspectionCommands.ALL, UpkeepCommands.ALL, SetupCommands.ALL)
          .flatMap(List::stream)
          .collect(
              Collectors.toCollection(
                  () ->
                      new ArrayList<>(
                          List.of(
                              new Entry("run", () -> new RunCommand()),
                              new Entry("files", () -> new FilesCommand()),
                              new Entry("rejects", () -> new RejectsCommand()),
                              new Entry("approve", () -> new ApproveCommand()),
                              new Entry("reload", () -> new ReloadCommand()),
                              new Entry("undo", () -> new UndoCommand())))));

  record Entry(String name, Supplier<Subcommand> factory) {}

  private Commands() {}
}
