package dev.landfall.daemon.choose;

import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.manifest.Manifest;
import dev.landfall.catalog.work.Workers;
import dev.landfall.daemon.config.SourceConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.source.FileChangedException;
import dev.landfall.daemon.source.Listed;
import dev.landfall.daemon.source.UnreadableFileException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;

/** Compares a listing with the manifest. For one table and one thread. */
public final class Chooser {
  final TableConfig config;
  final PathRules rules;
  final FileOrder order;
  final Checksums checksums;

  private final Workers workers;
  private final Function<Listed, String> hasher;

  /**
   * When each version that looked too fresh was first listed. Its own time may be ahead of our
   * clock.
   */
  private final Map<Listed, Long> firstSeen = new HashMap<>();

  public Chooser(
      TableConfig config, Workers workers, Checksums checksums, Function<Listed, String> hasher) {
    this.config = config;
    this.workers = workers;
    this.checksums = checksums;
    this.hasher = hasher;
    rules = new PathRules(config.source());
    order = new FileOrder(config);
  }

  public PathRules rules() {
    return rules;
  }

  /**
   * The listing must have been taken after the manifest was read, or a file that a rival has just
   * loaded would look removed.
   *
   * @param approved whether the user lets this held file through
   * @param tried versions that this poll has already had its go at
   */
  public Choice choose(
      Listing listing, Manifest manifest, Predicate<String> approved, Set<Listed> tried) {
    firstSeen.keySet().removeIf(version -> !version.equals(listing.files().get(version.path())));
    hashLookalikes(listing, manifest, tried);
    return new Selection(this, listing, manifest, approved, tried).choose();
  }

  /** The next batch of files that the user wants applied again. */
  public Choice chooseAgain(Listing listing, Manifest manifest, Again again) {
    return new Selection(this, listing, manifest, path -> false, Set.of()).chooseAgain(again);
  }

  /** Drops the checksums that the manifest has come to hold, or whose versions have gone. */
  public void remember(Listing listing, Manifest manifest) {
    checksums.keep(
        version -> {
          FileRecord known = manifest.file(version.path());
          return version.equals(listing.files().get(version.path()))
              && known != null
              && !Candidate.isVersion(version, known.seen());
        });
  }

  /** Equal for the files of one delivery. */
  public String deliveryOf(String path, Set<String> markers) {
    return config.source().delivery() == SourceConfig.Delivery.FILE
        ? path
        : PathRules.folderOf(Objects.requireNonNullElse(rules.markerOf(path, markers), path));
  }

  boolean isQuiet(Listed file, Listing listing) {
    long settle = TimeUnit.MICROSECONDS.convert(config.source().settle());
    long now = listing.startedMicros();
    return settle == 0
        || now - file.modifiedMicros() >= settle
        || now - firstSeen.computeIfAbsent(file, unused -> now) >= settle;
  }

  /**
   * Only a file of the same size as before can have the same bytes; any other is hashed as it is
   * read.
   */
  private void hashLookalikes(Listing listing, Manifest manifest, Set<Listed> tried) {
    List<Listed> lookalikes = new ArrayList<>();
    for (Listed file : listing.files().values()) {
      FileRecord known = manifest.file(file.path());
      if (known == null
          || file.refusal() != null
          || (Candidate.isVersion(file, known.seen()) && known.status() != FileStatus.REMOVED)) {
        continue;
      }
      FileRecord.Applied applied = known.applied();
      boolean sameSize =
          (file.size() == known.seen().size() && known.seen().sha256() != null)
              || (applied != null && file.size() == applied.size());
      if (sameSize
          && (applied == null || !applied.takenAway())
          && checksums.of(file) == null
          && !tried.contains(file)
          && isQuiet(file, listing)) {
        lookalikes.add(file);
      }
    }
    workers.forEach(
        lookalikes,
        file -> {
          try {
            checksums.put(file, hasher.apply(file));
          } catch (FileChangedException | UnreadableFileException e) {
            // Not knowing its bytes must not make it pass for changed.
            tried.add(file);
          }
        });
  }
}
