package dev.landfall.catalog.commit;

import dev.landfall.catalog.work.Backoff;
import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Swaps a draft in for the metadata that it was made from. A failed request may have landed, or may
 * still land, so nothing is ever deleted here and every failure is followed by a look at the table.
 */
public final class Committer {
  private static final Logger LOG = LoggerFactory.getLogger(Committer.class);
  private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(20), Duration.ofSeconds(1));

  /** Failures that no rival's commit explains. */
  private static final int MOST_FAULTS = 3;

  private static final int MOST_ATTEMPTS = 50;

  private final @Nullable Cursor from;
  private final @Nullable Cursor to;
  private final Function<Table, SnapshotUpdate<?>> update;
  private final Set<Long> attempted = new HashSet<>();
  private int faults;

  private Committer(
      @Nullable Cursor from, @Nullable Cursor to, Function<Table, SnapshotUpdate<?>> update) {
    this.from = from;
    this.to = to;
    this.update = update;
  }

  /**
   * Commits the draft with one more snapshot, which moves the cursor. If another engine has
   * committed meanwhile, the update is made again on top of that, so it must carry Iceberg's
   * validations for whatever it read.
   *
   * @return false if the table has moved on so that the work must be planned again
   */
  public static boolean commit(
      Draft draft, Cursor from, Cursor to, Function<Table, SnapshotUpdate<?>> update) {
    return new Committer(from, to, update).run(draft);
  }

  /** The same for a side table, which has no cursor. */
  public static boolean commit(Draft draft, Function<Table, SnapshotUpdate<?>> update) {
    return new Committer(null, null, update).run(draft);
  }

  private boolean run(Draft planned) {
    boolean movable = !planned.isChanged();
    Draft draft = planned;
    TableMetadata base = planned.base();
    addSnapshot(draft);
    for (int attempt = 1; ; attempt++) {
      RuntimeException failure;
      try {
        draft.operations().commit(base, draft.metadata());
        return true;
      } catch (RuntimeException e) {
        failure = e;
      }
      LOG.debug("a commit to {} failed", draft.real().name(), failure);
      BACKOFF.pause(attempt);
      TableMetadata now = refresh(draft);
      if (attempted.stream().anyMatch(id -> now.snapshot(id) != null)) {
        return true;
      }
      if (Objects.equals(now.metadataFileLocation(), base.metadataFileLocation())) {
        countFault(failure);
      } else if (movable && attempt < MOST_ATTEMPTS && stillFits(planned, now)) {
        draft = new Draft(draft.real());
        try {
          addSnapshot(draft);
        } catch (ValidationException conflict) {
          LOG.debug("another engine's commit conflicts", conflict);
          return false;
        }
      } else {
        return false;
      }
      base = now;
    }
  }

  private void addSnapshot(Draft draft) {
    draft.add(update.apply(draft.table()), to);
    attempted.add(draft.metadata().currentSnapshot().snapshotId());
  }

  private TableMetadata refresh(Draft draft) {
    while (true) {
      try {
        return draft.operations().refresh();
      } catch (RuntimeException e) {
        countFault(e);
        BACKOFF.pause(faults);
      }
    }
  }

  private void countFault(RuntimeException failure) {
    if (++faults > MOST_FAULTS) {
      throw failure;
    }
  }

  /** Whether the table has only gone forward, with the same cursor, columns and partitions. */
  private boolean stillFits(Draft planned, TableMetadata now) {
    TableMetadata then = planned.base();
    Snapshot read = then.currentSnapshot();
    boolean descends =
        read == null
            || (now.currentSnapshot() != null
                && SnapshotUtil.isAncestorOf(
                    now.currentSnapshot().snapshotId(), read.snapshotId(), now::snapshot));
    return descends
        && now.uuid().equals(then.uuid())
        && now.formatVersion() == then.formatVersion()
        && now.currentSchemaId() == then.currentSchemaId()
        && now.defaultSpecId() == then.defaultSpecId()
        && (from == null
            || from.equals(
                CursorSearch.find(planned.real().name(), now, planned.real().io(), false)
                    .cursor()));
  }
}
