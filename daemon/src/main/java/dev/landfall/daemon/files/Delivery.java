package dev.landfall.daemon.files;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Files that load together or not at all, in order. */
public record Delivery(List<Candidate> files) {
  static Delivery of(Stream<Candidate> files, FileOrder order) {
    return new Delivery(files.sorted(Comparator.comparing(Candidate::place, order)).toList());
  }

  /** A folder stands where its last file does. */
  public FileOrder.Place place() {
    return files.get(files.size() - 1).place();
  }

  long bytes() {
    return files.stream().mapToLong(candidate -> candidate.file().size()).sum();
  }
}
