package dev.landfall.daemon.cli;

import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.history.SnapshotResolver;
import dev.landfall.catalog.table.Undo;
import dev.landfall.daemon.config.Config;
import dev.landfall.daemon.poll.LoadRuntime;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Take back the last load. Its files stay out until they change or are reloaded.")
final class UndoCommand implements Subcommand {
  @Mixin private CommonOptions options = new CommonOptions();

  @Parameters(index = "0", paramLabel = "TABLE", description = "The table.")
  private String name = "";

  @Option(
      names = "--to",
      paramLabel = "ID",
      description = "Take back all that came after this snapshot, named also by time or tag.")
  private @Nullable String to;

  @Override
  public ExitCode run(Invocation invocation) {
    Config config = options.config(invocation);
    List<Undo.Result> results = new ArrayList<>();
    try (LoadRuntime runtime = new LoadRuntime(config)) {
      runtime.write(
          TableNames.pick(config, name),
          table ->
              results.add(
                  Undo.run(
                      table,
                      to == null
                          ? null
                          : SnapshotResolver.resolve(name, table.table(), to).snapshotId())));
    }
    if (results.isEmpty()) {
      throw new UsageException(name + " has no load to undo.");
    }
    Undo.Result result = results.get(0);
    String snapshot = result.snapshotId() == null ? null : result.snapshotId().toString();
    Output output = options.output(invocation);
    if (output.json()) {
      output.table(
          List.of("table", "snapshot_id", "files"),
          rows -> rows.add(name, snapshot, result.files()));
    } else {
      output.line(
          name
              + (snapshot == null ? " is empty again" : " is back at snapshot " + snapshot)
              + "; files undone: "
              + result.files().size());
      result.files().forEach(file -> output.line("  " + file));
    }
    return ExitCode.DONE;
  }
}
