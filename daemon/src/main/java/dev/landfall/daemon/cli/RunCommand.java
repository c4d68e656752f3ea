package dev.landfall.daemon.cli;

import dev.landfall.daemon.config.Config;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.pipeline.Daemon;
import dev.landfall.daemon.pipeline.Lakehouse;
import dev.landfall.daemon.pipeline.Once;
import dev.landfall.daemon.pipeline.Request;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Poll the sources and load what lands, until stopped.")
final class RunCommand implements Subcommand {
  @Mixin private CommonOptions options = new CommonOptions();

  @Parameters(paramLabel = "TABLE", description = "The tables to load. Default: all.")
  private List<String> names = new ArrayList<>();

  @Option(names = "--once", description = "Load what has landed, then exit.")
  private boolean once;

  @Option(
      names = "--dry-run",
      description = "Report the counts and schema changes of --once, and write nothing.")
  private boolean dryRun;

  @Option(
      names = "--trust-manifest",
      description = "Resume a table whose history another engine has cut.")
  private boolean trustManifest;

  @Override
  public ExitCode run(Invocation invocation) {
    Config config = options.config(invocation);
    List<TableConfig> tables = TableNames.pick(config, names);
    Output output = options.output(invocation);
    Request request = new Request(trustManifest, path -> false, null, dryRun);
    try (Lakehouse lakehouse = new Lakehouse(config, dryRun)) {
      if (once || dryRun) {
        return Summaries.report(
            output, Once.run(lakehouse, tables, request, invocation.shutdown()::requested));
      }
      try (Daemon daemon = new Daemon(lakehouse, tables, invocation.shutdown()::await)) {
        daemon.run(request, commit -> Summaries.print(output, List.of(commit)));
      }
      return ExitCode.DONE;
    }
  }
}
