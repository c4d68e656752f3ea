package dev.landfall.daemon.choose;

import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.daemon.source.Listed;
import java.util.List;
import java.util.Map;

/**
 * What one look at a source found to do.
 *
 * @param deliveries those of the next batch, in order
 * @param withdrawn loaded files that have gone, and whose rows go with them in the next batch
 * @param records changes to the manifest that need no reading
 * @param takeAway loaded files that {@code after-load} has yet to act on
 * @param standing how many files have each status, if nothing more is done
 * @param settling whether some file only needs a little more time
 * @param whole the deliveries are the whole table, whatever its mode
 */
public record Choice(
    List<Delivery> deliveries,
    List<FileRecord> withdrawn,
    List<FileRecord> records,
    List<Listed> takeAway,
    Map<FileStatus, Integer> standing,
    boolean settling,
    boolean whole,
    Backlog backlog) {
  /** The files that are ready to load, those of this batch included. */
  public record Backlog(long files, long bytes) {
    public static final Backlog NONE = new Backlog(0, 0);

    static Backlog of(List<Delivery> deliveries) {
      return new Backlog(
          deliveries.stream().mapToLong(delivery -> delivery.files().size()).sum(),
          deliveries.stream().mapToLong(Delivery::bytes).sum());
    }
  }

  public boolean isIdle() {
    return deliveries.isEmpty() && withdrawn.isEmpty() && records.isEmpty();
  }
}
