package dev.landfall.daemon.choose;

import dev.landfall.daemon.source.Listed;
import dev.landfall.daemon.source.Source;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The data files and markers of a source at one moment.
 *
 * @param hiddenFolders the paths, without a closing slash, of the folders that were seen and not
 *     entered because of their names, such as {@code orders/_delta_log}
 * @param startedMicros when the listing began: a file is known to have been quiet only up to then
 */
public record Listing(
    Map<String, Listed> files, Set<String> markers, Set<String> hiddenFolders, long startedMicros) {
  /** Files that were picked from a listing. */
  public Listing(Map<String, Listed> files, Set<String> markers, long startedMicros) {
    this(files, markers, Set.of(), startedMicros);
  }

  public static Listing of(Source source, PathRules rules, long nowMicros) {
    Map<String, Listed> files = new ConcurrentHashMap<>();
    Set<String> markers = ConcurrentHashMap.newKeySet();
    Set<String> hiddenFolders = ConcurrentHashMap.newKeySet();
    source.list(
        folder -> {
          if (PathRules.isHiddenFolder(folder)) {
            hiddenFolders.add(folder);
          }
          return rules.mayHoldData(folder);
        },
        file -> {
          if (rules.isData(file.path())) {
            files.put(file.path(), file);
          } else if (rules.isMarker(file.path())) {
            markers.add(file.path());
          }
        });
    return new Listing(files, markers, hiddenFolders, nowMicros);
  }
}
