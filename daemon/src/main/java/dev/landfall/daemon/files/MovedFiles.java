package dev.landfall.daemon.files;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.manifest.ContentDigest;
import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.manifest.Manifest;
import dev.landfall.daemon.config.SourceConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.source.SourceFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A file is its content, not its name: finds the known files that a listing shows under another
 * path, perhaps packed anew or grown, and has their records follow them.
 */
final class MovedFiles {
  private record Move(FileRecord from, SourceFile to, boolean exact) {}

  private final FileSelector selector;
  private final TableConfig config;
  private final Listing listing;
  private final Manifest manifest;
  private final Set<SourceFile> tried;
  private final KnownFiles known;
  private final boolean appends;

  /** Whether equal content is enough to make two files one. */
  private final boolean skipsCopies;

  /** By the path that each leaves. */
  private final Map<String, Move> moves = new TreeMap<>();

  /** By path, further files with a known content, and the path that it had. */
  private final Map<SourceFile, String> copies = new HashMap<>();

  private MovedFiles(
      FileSelector selector, Listing listing, Manifest manifest, Set<SourceFile> tried) {
    this.selector = selector;
    this.config = selector.config;
    this.listing = listing;
    this.manifest = manifest;
    this.tried = tried;
    known = new KnownFiles(manifest);
    appends = config.merge().loadMode().keepsRowsByFile();
    skipsCopies = appends && config.source().duplicates() == SourceConfig.Duplicates.SKIP;
  }

  static KnownFiles find(
      FileSelector selector, Listing listing, Manifest manifest, Set<SourceFile> tried) {
    MovedFiles moved = new MovedFiles(selector, listing, manifest, tried);
    if (listing.rebuilt().isEmpty()) {
      moved.pair();
      moved.record();
    }
    return moved.known;
  }

  private void pair() {
    List<SourceFile> arrivals = listing.files().values().stream().filter(this::hasArrived).toList();
    if (arrivals.isEmpty()) {
      return;
    }
    Set<String> outgrown =
        arrivals.stream()
            .map(file -> manifest.file(file.path()))
            .filter(file -> file != null && file.copyOf() != null)
            .map(FileRecord::copyOf)
            .collect(Collectors.toSet());
    List<FileRecord> left =
        manifest.files().stream()
            .filter(file -> hasContent(file) && (outgrown.contains(file.path()) || hasLeft(file)))
            .toList();
    if (left.isEmpty()) {
      return;
    }
    List<SourceFile> quiet = new ArrayList<>();
    List<FileRecord> overwritten = left.stream().filter(this::isListed).toList();
    for (SourceFile file : arrivals) {
      if (left.size() == 1 && left.get(0).path().equals(file.path())) {
        continue;
      }
      if (selector.isQuiet(file, manifest, listing) && !tried.contains(file)) {
        quiet.add(file);
      } else {
        // A log that is being rotated would pass for a correction until its old rows are found.
        overwritten.stream()
            .filter(other -> PathKinship.isRotatedFrom(file.path(), other.path()))
            .forEach(other -> known.undecided.add(other.path()));
      }
    }
    Map<SourceFile, List<ContentMatcher.Match>> matches =
        selector.matcher.match(quiet, left, tried);
    matches.keySet().stream()
        .sorted(Comparator.comparing(SourceFile::path, FileOrder::compareNames))
        .forEach(file -> pair(file, requireNonNull(matches.get(file))));
    pairRepacked(quiet, left);
    // Each move that is given up leaves a file in the way of another.
    for (boolean any = true; any; ) {
      any = moves.values().removeIf(this::isCorrectionOfTarget);
    }
    Set<String> targets = targets();
    moves.values().removeIf(move -> !targets.contains(move.from().path()) && isCopyForNow(move));
  }

  private boolean hasArrived(SourceFile file) {
    FileRecord before = manifest.file(file.path());
    if (file.refusal() != null || file.size() == 0) {
      return false;
    } else if (before == null
        || before.status() == FileStatus.REMOVED
        || before.status() == FileStatus.WAITING
        || (before.status() == FileStatus.HELD && before.applied() == null)) {
      return true;
    } else if (!selector.isUnchanged(file, before)) {
      return true;
    }
    FileRecord original = before.copyOf() == null ? null : manifest.file(before.copyOf());
    return original != null
        && hasContent(original)
        && !isListed(original)
        && !original.isTakenAway();
  }

  private static boolean hasContent(FileRecord file) {
    return file.applied() != null
        ? file.applied().details().rows() > 0
            || (file.applied().details().rows() != 0 && file.applied().lines() != 1)
        : file.status() == FileStatus.UNDONE && file.seen().sha256() != null;
  }

  private boolean isListed(FileRecord file) {
    return listing.files().containsKey(file.path());
  }

  /** Whether its path is empty now, or may hold something else. */
  private boolean hasLeft(FileRecord file) {
    SourceFile listed = listing.files().get(file.path());
    return !file.isTakenAway()
        && (listed == null
            || (file.applied() != null
                && !file.applied().sha256().equals(selector.sha256Of(listed, file))));
  }

  private void pair(SourceFile file, List<ContentMatcher.Match> matches) {
    FileRecord own = manifest.file(file.path());
    for (ContentMatcher.Match match : matches) {
      FileRecord from = match.known();
      boolean outgrows =
          own != null && from.path().equals(own.copyOf()) && !match.exact() && skipsCopies;
      if (!hasLeft(from)) {
        if (outgrows && from.applied() != null) {
          claim(new Move(from, file, false));
          return;
        }
      } else if (isMove(file, match)) {
        if (own == null || !hasContent(own) || own.isTakenAway() || !stillHolds(file, own)) {
          pairUnlessStillThere(new Move(from, file, match.exact()));
        }
        return;
      }
    }
  }

  private boolean isMove(SourceFile file, ContentMatcher.Match match) {
    FileRecord from = match.known();
    String path = file.path();
    boolean sameTime = hasSameTime(file, from);
    boolean filed = PathKinship.isFiledFrom(path, from.path());
    if (from.applied() == null) {
      return match.exact() && (sameTime || filed);
    } else if (!selector.rules.columns(path).equals(selector.rules.columns(from.path()))) {
      return appends && match.exact() && sameTime && !isListed(from);
    } else if (skipsCopies || (sameTime && match.exact())) {
      return true;
    } else if (!match.exact() && config.merge().loadMode().needsWholeDelivery()) {
      return false;
    } else if (isListed(from)) {
      return PathKinship.isRotatedFrom(path, from.path());
    } else if (selector.wasMissing(from) || PathKinship.isSameSeries(path, from.path())) {
      return false;
    } else if (filed || !match.exact() || PathKinship.isRotatedFrom(path, from.path())) {
      return true;
    }
    long turn = from.applied().turn();
    if (config.dependsOnFileOrder()
        && config.source().duplicates() == SourceConfig.Duplicates.SKIP
        && manifest.applied().anyMatch(other -> requireNonNull(other.applied()).turn() > turn)) {
      known.doubts.put(
          path,
          "it has the content of "
              + from.path()
              + ", which has just gone, so it may be that old file under a new name and would roll rows back; if so, leave it out with source.exclude. If files may return to earlier content, set duplicates: load");
    }
    return false;
  }

  /** A move keeps the time, and so does gzip; some tools keep only its whole seconds. */
  private static boolean hasSameTime(SourceFile file, FileRecord from) {
    long time = from.seen().modifiedMicros();
    return file.modifiedMicros() == time
        || file.modifiedMicros() == time - Math.floorMod(time, 1_000_000);
  }

  private void pairUnlessStillThere(Move move) {
    SourceFile inPlace = listing.files().get(move.from().path());
    FileRecord.Applied applied = move.from().applied();
    if (inPlace == null
        || applied == null
        || (inPlace.size() < applied.size() && applied.lines() > 0)) {
      claim(move);
    } else if (!selector.isQuiet(inPlace, manifest, listing)) {
      known.undecided.add(move.to().path());
    } else if (!stillHolds(inPlace, move.from())) {
      claim(move);
    } else if (tried.contains(inPlace)) {
      known.undecided.add(move.to().path());
    } else if (skipsCopies && (move.exact() || isEarlierStateOf(move.to(), inPlace))) {
      copies.put(move.to(), inPlace.path());
    }
  }

  /** True too if the file cannot be read now. */
  private boolean stillHolds(SourceFile file, FileRecord before) {
    return begins(file, ContentMatcher.contentOf(before));
  }

  private boolean begins(SourceFile file, ContentDigest content) {
    AtomicBoolean begins = new AtomicBoolean(true);
    selector.withFile(
        file, tried, bytes -> begins.set(selector.probe.probe(bytes, content).beginsWith(content)));
    return begins.get();
  }

  /** As the copy that logrotate takes before it empties a log that has grown. */
  private boolean isEarlierStateOf(SourceFile copy, SourceFile log) {
    String sha256 = copy.size() < log.size() ? hash(copy) : null;
    return sha256 != null
        && begins(log, new ContentDigest(sha256, copy.size(), ContentDigest.NO_HEAD));
  }

  private @Nullable String hash(SourceFile file) {
    if (selector.checksums.of(file) == null) {
      selector.withFile(file, tried, bytes -> selector.checksums.put(file, bytes.sha256()));
    }
    return selector.checksums.of(file);
  }

  /** Of several files with one content, the one that has added to it is the file itself. */
  private void claim(Move move) {
    Move rival = moves.get(move.from().path());
    boolean wins = rival == null || (rival.exact() && !move.exact());
    Move loser = wins ? rival : move;
    if (wins) {
      moves.put(move.from().path(), move);
    }
    if (loser != null && loser.exact() && skipsCopies) {
      copies.put(loser.to(), move.from().path());
    }
  }

  /** Where only a file's packed bytes are known, its name must tell, and the rows are compared. */
  private void pairRepacked(List<SourceFile> arrivals, List<FileRecord> left) {
    Map<String, FileRecord> byName = new HashMap<>();
    for (FileRecord file : left) {
      String unpacked = withoutEnding(file.path());
      if (file.applied() != null
          && file.applied().details().rows() == FileRecord.Details.UNKNOWN_ROWS
          && file.applied().lines() == 0
          && !isListed(file)
          && !moves.containsKey(file.path())
          && PathRules.nameOf(unpacked).matches(".*\\.\\p{Alpha}+")) {
        byName.put(unpacked, file);
      }
    }
    Set<String> targets = targets();
    for (SourceFile file : byName.isEmpty() ? List.<SourceFile>of() : arrivals) {
      FileRecord from = byName.getOrDefault(file.path(), byName.get(withoutEnding(file.path())));
      if (from != null && manifest.file(file.path()) == null && !targets.contains(file.path())) {
        claim(new Move(from, file, false));
      }
    }
  }

  private static String withoutEnding(String path) {
    return path.replaceFirst("\\.\\p{Alpha}\\w*$", "");
  }

  private Set<String> targets() {
    return moves.values().stream().map(move -> move.to().path()).collect(Collectors.toSet());
  }

  /** The loaded file, if any, that a move overwrites. */
  private @Nullable FileRecord overwritten(SourceFile target) {
    FileRecord own = manifest.file(target.path());
    return own == null
            || own.applied() == null
            || own.isTakenAway()
            || moves.containsKey(own.path())
        ? null
        : own;
  }

  /** But for a rotation, what is moved over a loaded file is judged as that one's new version. */
  private boolean isCorrectionOfTarget(Move move) {
    return overwritten(move.to()) != null
        && !PathKinship.isRotatedFrom(move.to().path(), move.from().path());
  }

  /**
   * A copy of a file that is then overwritten is a backup or a rotated log. Only the rows of the
   * new version can tell, so the copy waits to take over.
   */
  private boolean isCopyForNow(Move move) {
    FileRecord own = manifest.file(move.to().path());
    boolean copy =
        skipsCopies
            && move.exact()
            && isListed(move.from())
            && !hasSameTime(move.to(), move.from())
            && (own == null || own.applied() == null);
    if (copy) {
      copies.put(move.to(), move.from().path());
    }
    return copy;
  }

  private void record() {
    // The hashes come first, since a file that cannot be read moves nothing.
    moves.values().removeIf(move -> move.exact() && hash(move.to()) == null);
    List<FileRecord> arrived = new ArrayList<>();
    for (Move move : moves.values()) {
      FileRecord overwritten = overwritten(move.to());
      if (overwritten != null) {
        known.put(overwritten.overwritten());
      }
      arrived.add(arrival(move));
      if (isRelabelled(move)) {
        known.relabelled.add(move.to().path());
      }
    }
    moves.values().forEach(move -> known.put(departure(move)));
    arrived.forEach(known::put);
    UnaryOperator<String> now =
        path -> moves.containsKey(path) ? moves.get(path).to().path() : path;
    for (FileRecord copy : moves.isEmpty() ? List.<FileRecord>of() : known.files()) {
      if (copy.copyOf() != null
          && moves.containsKey(copy.copyOf())
          && copy.equals(manifest.file(copy.path()))) {
        known.put(copy.asCopyOf(now.apply(copy.copyOf())));
      }
    }
    copies.forEach((file, original) -> recordCopy(file, now.apply(original)));
  }

  private void recordCopy(SourceFile file, String original) {
    FileRecord own = known.file(file.path());
    boolean hasRows = own != null && own.applied() != null && !own.isTakenAway();
    String sha256 =
        hasRows && !PathKinship.isRotatedFrom(file.path(), original) ? null : hash(file);
    if (sha256 != null) {
      if (hasRows) {
        known.put(requireNonNull(own).overwritten());
      }
      known.put(
          new Candidate(
                  file,
                  null,
                  null,
                  file.modifiedMicros(),
                  Candidate.Cause.DUE,
                  FileRecord.NO_MARKER,
                  null,
                  false)
              .record(FileStatus.SKIPPED, null, sha256, config.fingerprint())
              .asCopyOf(original));
    }
  }

  private FileRecord departure(Move move) {
    FileRecord from = move.from();
    return isListed(from) && !hasLeft(from)
        ? from.asCopyOf(move.to().path())
        : from.with(FileStatus.REMOVED, KnownFiles.MOVED + move.to().path())
            .with(FileRecord.Rejected.NONE, null);
  }

  /** A file that has grown too gets the record of its loaded version, and so is due. */
  private FileRecord arrival(Move move) {
    FileRecord from = move.from();
    SourceFile to = move.to();
    FileRecord.Applied applied = from.applied();
    FileRecord.Seen seen =
        move.exact() || applied == null
            ? new FileRecord.Seen(to.size(), to.modifiedMicros(), to.token(), hash(to))
            : new FileRecord.Seen(
                applied.size(), from.seen().modifiedMicros(), "", applied.sha256());
    if (applied == null) {
      return from.at(to.path()).with(seen);
    }
    return new FileRecord(
        to.path(),
        FileStatus.LOADED,
        null,
        seen,
        from.settings(),
        applied.details().place(),
        null,
        from.rejectedWhenLoaded(),
        applied
            .movedFrom(from.path(), manifest.nextLoadedAt())
            .repacked(requireNonNull(seen.sha256()), seen.size()));
  }

  /** Rows must not go on naming a path that now stands for other rows, or for none. */
  private boolean isRelabelled(Move move) {
    SourceConfig source = config.source();
    String from = move.from().path();
    return appends
        && move.from().applied() != null
        && (isListed(move.from())
            ? hasLeft(move.from())
                && (source.onChange() == null || source.onChange() == SourceConfig.OnChange.REPLACE)
            : source.onRemove() == SourceConfig.OnRemove.DELETE_ROWS
                || !selector.rules.columns(from).equals(selector.rules.columns(move.to().path())));
  }
}
