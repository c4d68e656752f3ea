package dev.landfall.daemon.files;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.manifest.ContentDigest;
import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.daemon.fetch.ContentProbe;
import dev.landfall.daemon.source.SourceFile;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds, for files that have arrived, the known ones whose content they hold or continue. It
 * remembers what it has read from poll to poll.
 */
final class ContentMatcher {
  /** A known file whose content an arrival has; unless {@code exact}, with more after it. */
  record Match(FileRecord known, boolean exact) {}

  private record Found(Set<String> hashes, @Nullable String whole) {}

  private final FileSelector selector;
  private final Map<SourceFile, Found> found = new ConcurrentHashMap<>();
  private Set<String> sought = Set.of();

  ContentMatcher(FileSelector selector) {
    this.selector = selector;
  }

  /** What a file's loaded version holds; for one that was undone, its bytes. */
  static ContentDigest contentOf(FileRecord file) {
    return file.applied() != null
        ? file.applied().content()
        : new ContentDigest(
            requireNonNull(file.seen().sha256()), file.seen().size(), ContentDigest.NO_HEAD);
  }

  /** The longest matches come first. An arrival that cannot be read now is left out. */
  Map<SourceFile, List<Match>> match(
      List<SourceFile> arrivals, List<FileRecord> known, Set<SourceFile> tried) {
    Map<String, List<FileRecord>> byHash =
        known.stream().collect(Collectors.groupingBy(file -> contentOf(file).sha256()));
    Map<Long, List<FileRecord>> byHead =
        known.stream().collect(Collectors.groupingBy(file -> contentOf(file).head()));
    TreeSet<Long> headless = new TreeSet<>();
    Set<Long> rawSizes = new HashSet<>();
    for (FileRecord file : byHead.getOrDefault(ContentDigest.NO_HEAD, List.of())) {
      headless.add(contentOf(file).size());
      if (file.applied() == null
          || file.applied().details().rows() == FileRecord.Details.UNKNOWN_ROWS) {
        rawSizes.add(contentOf(file).size());
      }
    }
    if (!sought.containsAll(byHash.keySet())) {
      found.clear();
    }
    sought = byHash.keySet();
    selector.workers.forEach(
        arrivals.stream().filter(file -> !found.containsKey(file)).toList(),
        file ->
            selector.withFile(
                file,
                tried,
                content -> {
                  ContentProbe.Result result =
                      selector.probe.probe(content, head -> lengths(file, head, byHead, headless));
                  Set<String> hashes = new HashSet<>(result.beginnings());
                  String whole = result.whole() == null ? null : result.whole().sha256();
                  // Of some files only the packed bytes are known.
                  if (!byHash.containsKey(whole) && rawSizes.contains(file.size())) {
                    whole = content.sha256();
                  }
                  hashes.add(whole);
                  hashes.retainAll(byHash.keySet());
                  found.put(
                      file, new Found(Set.copyOf(hashes), hashes.contains(whole) ? whole : null));
                }));
    Map<SourceFile, List<Match>> matches = new HashMap<>();
    for (SourceFile file : arrivals) {
      Found result = found.get(file);
      if (result != null) {
        matches.put(
            file,
            result.hashes().stream()
                .flatMap(
                    hash ->
                        byHash.getOrDefault(hash, List.of()).stream()
                            .map(one -> new Match(one, hash.equals(result.whole()))))
                .filter(match -> !match.known().path().equals(file.path()))
                .sorted(
                    Comparator.comparingLong((Match match) -> -contentOf(match.known()).size())
                        .thenComparingLong(
                            match ->
                                Math.abs(
                                    match.known().seen().modifiedMicros() - file.modifiedMicros()))
                        .thenComparing(match -> match.known().path()))
                .toList());
      }
    }
    return matches;
  }

  private static Iterable<Long> lengths(
      SourceFile file, long head, Map<Long, List<FileRecord>> byHead, SortedSet<Long> headless) {
    List<FileRecord> alike =
        head == ContentDigest.NO_HEAD ? List.of() : byHead.getOrDefault(head, List.of());
    if (alike.isEmpty()) {
      return headless;
    }
    TreeSet<Long> all = new TreeSet<>(headless);
    alike.stream()
        .filter(one -> !one.path().equals(file.path()))
        .forEach(one -> all.add(contentOf(one).size()));
    return all;
  }

  void forgetAllBut(Predicate<SourceFile> wanted) {
    found.keySet().removeIf(wanted.negate());
  }
}
