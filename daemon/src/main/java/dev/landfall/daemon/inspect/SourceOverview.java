package dev.landfall.daemon.inspect;

import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.files.Candidate;
import dev.landfall.daemon.files.FilePlan;
import dev.landfall.daemon.files.Listing;
import dev.landfall.daemon.files.PathRules;
import dev.landfall.daemon.source.Source;
import dev.landfall.daemon.source.SourceFile;
import dev.landfall.daemon.source.open.Sources;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A look at a table's source that reads no file. */
public final class SourceOverview {
  private SourceOverview() {}

  public static List<SourceFile> files(TableConfig table) {
    try (Source source = Sources.open(table.source())) {
      return List.copyOf(
          Listing.of(source, new PathRules(table.source()), () -> 0).files().values());
    }
  }

  /**
   * The files that the manifest does not know in this version, or has as waiting. One that was only
   * touched counts too.
   */
  public static FilePlan.Backlog backlog(
      List<SourceFile> files, Function<String, @Nullable FileRecord> manifest) {
    List<SourceFile> open =
        files.stream()
            .filter(
                file -> {
                  FileRecord known = manifest.apply(file.path());
                  return known == null
                      || known.status() == FileStatus.WAITING
                      || !Candidate.isVersion(file, known.seen());
                })
            .toList();
    return new FilePlan.Backlog(open.size(), open.stream().mapToLong(SourceFile::size).sum());
  }
}
