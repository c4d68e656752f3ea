package dev.landfall.catalog.scan;

import dev.landfall.catalog.cluster.Cluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A list of files, shared out among tasks. A file is known by its place in the list. */
public record FileShares(List<StoredFile> files, List<List<Integer>> places) {
  /** Rows take about this many times the room of their Parquet files. */
  public static final int EXPANSION = 4;

  private static final long LARGEST_PARTITION_PIECE = 1L << 30;

  /** In shares of equal size. */
  public static FileShares evenly(Cluster cluster, List<StoredFile> files) {
    return of(cluster, files, 0);
  }

  /**
   * With a partition's files in one share, unless they are many, so that rewriting them merges
   * them.
   */
  public static FileShares keepingPartitions(Cluster cluster, List<StoredFile> files) {
    return of(cluster, files, LARGEST_PARTITION_PIECE);
  }

  private static FileShares of(Cluster cluster, List<StoredFile> files, long largestPiece) {
    long total = files.stream().mapToLong(file -> file.data().fileSizeInBytes()).sum();
    long share = total / cluster.tasksFor(total * EXPANSION);
    Map<String, List<Integer>> partitions =
        IntStream.range(0, files.size())
            .boxed()
            .collect(
                Collectors.groupingBy(
                    place ->
                        files.get(place).data().specId()
                            + " "
                            + files.get(place).data().partition(),
                    TreeMap::new,
                    Collectors.toList()));
    List<List<Integer>> places = new ArrayList<>();
    long filled = 0;
    for (List<Integer> partition : partitions.values()) {
      long limit = share;
      for (int place : partition) {
        if (places.isEmpty() || filled >= limit) {
          places.add(new ArrayList<>());
          filled = 0;
        }
        places.get(places.size() - 1).add(place);
        filled += files.get(place).data().fileSizeInBytes();
        limit = Math.max(share, largestPiece);
      }
    }
    return new FileShares(files, places);
  }

  /** Each task's files, by place. */
  public List<Map<Integer, StoredFile>> shares() {
    return places.stream()
        .<Map<Integer, StoredFile>>map(
            some ->
                new TreeMap<>(some.stream().collect(Collectors.toMap(place -> place, files::get))))
        .toList();
  }

  /** For each file, the number of its share. */
  public List<Integer> owners() {
    Integer[] owners = new Integer[files.size()];
    for (int share = 0; share < places.size(); share++) {
      for (int place : places.get(share)) {
        owners[place] = share;
      }
    }
    return List.of(owners);
  }
}
