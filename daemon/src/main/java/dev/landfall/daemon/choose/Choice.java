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
 * @param removalApproved whether the user has approved that
 * @param records changes to the manifest that need no reading
 * @param takeAway loaded files that {@code after-load} has yet to act on
 * @param standing how many files have each status, if nothing more is done
 * @param settling whether some file only needs a little more time
 */
public record Choice(
    List<Delivery> deliveries,
    List<FileRecord> withdrawn,
    boolean removalApproved,
    List<FileRecord> records,
    List<Listed> takeAway,
    Map<FileStatus, Integer> standing,
    boolean settling,
    Intent intent,
    Backlog backlog) {
  /** Why the deliveries are loaded. */
  public enum Intent {
    /** They are due. */
    POLL,
    /** The user has named them. */
    RELOAD,
    /** The same, and every file after them is applied again too, in the same commit. */
    REPLAY,
    /** They are the whole table, whatever its mode. */
    FULL_EXTRACT
  }

  /** The files that are ready to load, those of this batch included. */
  public record Backlog(long files, long bytes) {
    public static final Backlog NONE = new Backlog(0, 0);

    static Backlog of(List<Delivery> deliveries) {
      return new Backlog(
          deliveries.stream().mapToLong(delivery -> delivery.files().size()).sum(),
          deliveries.stream().mapToLong(Delivery::bytes).sum());
    }
  }

  /** A batch that only writes these records. */
  public static Choice ofRecords(List<FileRecord> records) {
    return new Choice(
        List.of(),
        List.of(),
        false,
        records,
        List.of(),
        Map.of(),
        false,
        Intent.POLL,
        Backlog.NONE);
  }

  public Choice withDeliveries(List<Delivery> others) {
    return new Choice(
        others, withdrawn, removalApproved, records, takeAway, standing, settling, intent, backlog);
  }

  /** Has these records written first, and the source looked at again. */
  public Choice withOnly(List<FileRecord> others) {
    return new Choice(
        List.of(), List.of(), false, others, List.of(), standing, true, intent, backlog);
  }

  public boolean isIdle() {
    return deliveries.isEmpty() && withdrawn.isEmpty() && records.isEmpty();
  }
}
