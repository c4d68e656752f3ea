package dev.landfall.daemon.cli;

import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.table.ManagedTable;
import dev.landfall.daemon.files.FileOrder;
import dev.landfall.daemon.files.MissingFiles;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import picocli.CommandLine.Command;

@Command(description = "Show the current state of each file, and why.")
final class FilesCommand extends FileQuery {
  @Override
  List<String> columns(boolean json) {
    return json
        ? List.of("path", "status", "reason", "size", "modified_at", "sha256", "rejected_rows")
        : List.of("path", "status", "size", "modified_at", "reason");
  }

  @Override
  void list(ManagedTable table, Predicate<String> paths, boolean json, Output.Rows rows) {
    table.manifest().files().stream()
        .filter(file -> paths.test(file.path()))
        .sorted(Comparator.comparing(FileRecord::path, FileOrder::compareNames))
        .forEach(
            file -> {
              Instant modified =
                  Instant.EPOCH.plus(file.seen().modifiedMicros(), ChronoUnit.MICROS);
              Long size = MissingFiles.isHeldRemoval(file) ? null : file.seen().size();
              if (json) {
                rows.add(
                    file.path(),
                    file.status().label(),
                    file.reason(),
                    size,
                    modified,
                    file.seen().sha256(),
                    file.rejected().rows());
              } else {
                String rejects =
                    file.rejected().rows() == 0 ? null : "rejected rows: " + file.rejected().rows();
                rows.add(
                    file.path(),
                    file.status().label(),
                    size,
                    modified.truncatedTo(ChronoUnit.SECONDS),
                    file.reason() == null ? rejects : file.reason());
              }
            });
  }
}
