package dev.landfall.daemon.cli;

import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.history.Tags;
import dev.landfall.catalog.table.ManagedTable;
import dev.landfall.daemon.config.TableConfig;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Keep a snapshot by name, or let it go.")
final class TagCommand extends HistoryCommand {
  @Parameters(index = "1", paramLabel = "NAME", description = "The tag.")
  private String tag = "";

  @Option(
      names = "--snapshot",
      paramLabel = "ID",
      description = "The snapshot, also by time or by another tag. Default: the current one.")
  private @Nullable String snapshot;

  @Option(names = "--delete", description = "Remove the tag, so that its snapshot may expire.")
  private boolean delete;

  @Override
  boolean commits() {
    return true;
  }

  @Override
  void run(Invocation invocation, Output output, TableConfig config, ManagedTable table) {
    if (delete && snapshot != null) {
      throw new UsageException("--delete takes no --snapshot: the name is enough.");
    }
    String name = config.name().toString();
    Tags tags = new Tags(name, table.table());
    long id = delete ? tags.delete(tag) : snapshot(table, snapshot).snapshotId();
    if (!delete) {
      tags.create(tag, id);
    }
    if (output.json()) {
      output.table(
          List.of("table", "tag", "snapshot_id", "deleted"),
          rows -> rows.add(name, tag, Long.toString(id), delete));
    } else {
      output.line(
          "%s: the tag %s %s snapshot %s"
              .formatted(name, tag, delete ? "no longer keeps" : "keeps", id));
    }
  }
}
