package dev.landfall.daemon.cli;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.history.SnapshotResolver;
import dev.landfall.catalog.merge.MergeRules;
import dev.landfall.catalog.merge.SystemColumns;
import dev.landfall.catalog.table.ManagedTable;
import dev.landfall.daemon.config.Config;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.poll.LoadRuntime;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command about the snapshots of one table. */
abstract class HistoryCommand implements Subcommand {
  @Mixin private CommonOptions options = new CommonOptions();

  @Parameters(index = "0", paramLabel = "TABLE", description = "The table.")
  private String name = "";

  abstract void run(Invocation invocation, Output output, TableConfig config, ManagedTable table);

  boolean commits() {
    return false;
  }

  void runWithoutTable(Output output, TableConfig config) {
    throw new UsageException(
        config.name() + " has no snapshot yet; run `landfall run --once` first.");
  }

  @Override
  public final ExitCode run(Invocation invocation) {
    Config config = options.config(invocation);
    TableConfig table = TableNames.pick(config, name);
    Output output = options.output(invocation);
    AtomicBoolean found = new AtomicBoolean();
    try (LoadRuntime runtime = new LoadRuntime(config)) {
      if (commits()) {
        runtime.requireOwnFiles();
      }
      runtime.read(
          table,
          managed -> {
            if (managed.snapshot() != null) {
              found.set(true);
              run(invocation, output, table, managed);
            }
          });
    }
    if (!found.get()) {
      runWithoutTable(output, table);
    }
    return ExitCode.DONE;
  }

  /** The one commit of {@code tag} lands whole or not at all, so a signal may end that too. */
  @Override
  public final boolean readOnly() {
    return true;
  }

  /** The snapshot that the user named, or else the current one. */
  static Snapshot snapshot(ManagedTable table, @Nullable String text) {
    return text == null
        ? requireNonNull(table.snapshot())
        : SnapshotResolver.resolve(table.name().toString(), table.table(), text);
  }

  /** The columns that make two rows the same one, before and after an update. */
  static List<String> identity(TableConfig config, Schema schema) {
    MergeRules rules = StoredRules.of(config, schema);
    return rules.history()
        ? Stream.concat(rules.key().stream(), Stream.of(SystemColumns.VALID_FROM)).toList()
        : rules.key();
  }

  static Types.NestedField textColumn(String name) {
    return Types.NestedField.optional(0, name, Types.StringType.get());
  }
}
