package dev.landfall.daemon.choose;

import java.util.List;

/** Files that load together or not at all, in order. */
public record Delivery(List<Candidate> files) {
  /** A folder stands where its last file does. */
  public FileOrder.Place place() {
    return files.get(files.size() - 1).place();
  }

  long bytes() {
    return files.stream().mapToLong(candidate -> candidate.file().size()).sum();
  }
}
