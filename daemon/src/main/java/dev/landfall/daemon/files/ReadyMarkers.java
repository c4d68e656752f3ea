package dev.landfall.daemon.files;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.manifest.Manifest;
import dev.landfall.catalog.manifest.RowSpan;
import dev.landfall.daemon.source.SourceFile;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells which files their {@code ready-marker} releases. A marker serves for one load. */
final class ReadyMarkers {
  private final PathRules rules;
  private final Listing listing;
  private final Manifest manifest;
  private @Nullable Set<String> used;

  ReadyMarkers(PathRules rules, Listing listing, Manifest manifest) {
    this.rules = rules;
    this.listing = listing;
    this.manifest = manifest;
  }

  /** The path of the file's marker; null if none is configured. */
  @Nullable String pathOf(String file) {
    return rules.markerOf(file, listing.markers().keySet());
  }

  /** The modification time of the marker that releases this version, or {@code NO_MARKER}. */
  long release(SourceFile file, @Nullable FileRecord unchanged) {
    FileRecord rebuilt = listing.rebuilt().get(file);
    String marker = pathOf(file.path());
    Long time = marker == null ? null : listing.markers().get(marker);
    if (rebuilt != null) {
      return requireNonNull(rebuilt.applied()).details().marker();
    } else if (time == null) {
      return FileRecord.NO_MARKER;
    }
    boolean releasedBefore =
        unchanged != null
            && (unchanged.status() != FileStatus.WAITING
                || unchanged.seen().marker() != FileRecord.NO_MARKER);
    return releasedBefore || !used().contains(marker) ? time : FileRecord.NO_MARKER;
  }

  /** Why the file waits; null if it does not. */
  @Nullable String reasonToWait(Candidate file) {
    String marker = pathOf(file.path());
    if (marker == null
        || file.marker() != FileRecord.NO_MARKER
        || listing.rebuilt().containsKey(file.file())) {
      return null;
    }
    return listing.markers().containsKey(marker)
        ? "it waits for a new marker, since an earlier load has used " + marker
        : "it waits for its marker, " + marker;
  }

  Set<String> used() {
    if (used == null) {
      used = new HashSet<>();
      manifest
          .applied()
          .forEach(
              file -> file.spans().forEach(span -> note(span, requireNonNull(file.applied()))));
    }
    return used;
  }

  private void note(RowSpan path, FileRecord.Applied applied) {
    String marker = pathOf(path.path());
    Long time = marker == null ? null : listing.markers().get(marker);
    // Where the marker's time was not stored, one that was there before the load has served it.
    boolean stored = applied.details().rows() != FileRecord.Details.UNKNOWN_ROWS;
    if (time != null && (stored ? time == applied.details().marker() : time <= path.since())) {
      requireNonNull(used).add(marker);
    }
  }
}
