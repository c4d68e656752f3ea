package dev.landfall.daemon.cli;

import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.history.Change;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.daemon.query.Query;
import dev.landfall.daemon.query.QueryTime;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Run SQL over the catalog's tables, as they are or as they were.")
final class QueryCommand implements Subcommand {
  @Mixin private CommonOptions options = new CommonOptions();
  @Mixin private RowPrinter printer = new RowPrinter();

  @Parameters(index = "0", paramLabel = "SQL", description = "One SELECT, in DuckDB's dialect.")
  private String sql = "";

  @Option(
      names = "--as-of",
      paramLabel = "ID|TIME|TAG",
      description =
          "Read a snapshot, a tag, or the tables at a time, in UTC unless it says otherwise.")
  private @Nullable String asOf;

  @Option(
      names = "--before-file",
      paramLabel = "PATH",
      description = "Read the table as it was just before this file's latest load.")
  private @Nullable String beforeFile;

  @Override
  public ExitCode run(Invocation invocation) {
    boolean json = options.output(invocation).json();
    Query.run(
        options.config(invocation),
        sql,
        when(),
        (columns, batches) ->
            printer.print(
                invocation,
                json,
                columns,
                rows -> {
                  for (RowBatch batch; (batch = batches.get()) != null; ) {
                    Change.forEachRow(batch, rows);
                  }
                }));
    return ExitCode.DONE;
  }

  private QueryTime when() {
    if (asOf != null && beforeFile != null) {
      throw new UsageException("Give --as-of or --before-file, not both.");
    }
    if (asOf != null) {
      return new QueryTime.AsOf(asOf);
    }
    return beforeFile != null ? new QueryTime.BeforeFile(beforeFile) : new QueryTime.Now();
  }

  @Override
  public boolean readOnly() {
    return true;
  }
}
