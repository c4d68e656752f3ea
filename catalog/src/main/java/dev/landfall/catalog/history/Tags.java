package dev.landfall.catalog.history;

import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.work.Backoff;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.jspecify.annotations.Nullable;

/**
 * Names that keep snapshots from expiry. Each change is one commit, tried again after a rival's.
 */
public final class Tags {
  private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(20), Duration.ofSeconds(1));
  private static final int MOST_ATTEMPTS = 50;

  /** Failures that no rival's commit explains. */
  private static final int MOST_FAULTS = 3;

  private final String name;
  private final TableOperations operations;

  public Tags(String name, Table table) {
    this.name = name;
    operations = ((HasTableOperations) table).operations();
  }

  /** The tags of each snapshot that has any, by name. */
  public Map<Long, List<String>> bySnapshot() {
    Map<Long, List<String>> tags = new HashMap<>();
    new TreeMap<>(operations.current().refs())
        .forEach(
            (tag, ref) -> {
              if (ref.isTag()) {
                tags.computeIfAbsent(ref.snapshotId(), id -> new ArrayList<>()).add(tag);
              }
            });
    return tags;
  }

  /** Does nothing if the tag is on that snapshot already, and never moves one. */
  public void create(String tag, long snapshot) {
    if (tag.isBlank() || tag.codePoints().anyMatch(Character::isISOControl)) {
      throw new UsageException("A tag needs a name of printable characters, such as training-v1.");
    }
    commit(
        base -> {
          SnapshotRef ref = find(base, tag);
          if (ref != null && ref.snapshotId() != snapshot) {
            throw new UsageException(
                "The tag %s of %s is on snapshot %s. Choose another name, or let it go first with --delete."
                    .formatted(tag, name, ref.snapshotId()));
          }
          if (base.snapshot(snapshot) == null) {
            throw SnapshotResolver.unknown(List.of(name), Long.toString(snapshot));
          }
          return ref != null
              ? null
              : TableMetadata.buildFrom(base).setRef(tag, SnapshotRef.tagBuilder(snapshot).build());
        });
  }

  /** Returns the snapshot that the tag was on. */
  public long delete(String tag) {
    SnapshotRef ref = find(operations.current(), tag);
    if (ref == null) {
      throw new UsageException(
          "%s has no tag %s. See `landfall snapshots %s` for its tags.".formatted(name, tag, name));
    }
    commit(base -> ref.equals(base.ref(tag)) ? TableMetadata.buildFrom(base).removeRef(tag) : null);
    return ref.snapshotId();
  }

  private @Nullable SnapshotRef find(TableMetadata metadata, String tag) {
    SnapshotRef ref = metadata.ref(tag);
    if (tag.equals(SnapshotRef.MAIN_BRANCH) || (ref != null && ref.isBranch())) {
      throw new UsageException(
          tag + " is a branch of " + name + ", not a tag. Choose another name.");
    }
    return ref;
  }

  /** The edit gives null once there is nothing to do, as when a commit landed without a reply. */
  private void commit(Function<TableMetadata, TableMetadata.@Nullable Builder> edit) {
    TableMetadata base = operations.current();
    int faults = 0;
    for (int attempt = 1; ; attempt++) {
      TableMetadata.Builder edited = edit.apply(base);
      if (edited == null) {
        return;
      }
      try {
        operations.commit(base, edited.build());
        return;
      } catch (RuntimeException e) {
        BACKOFF.pause(attempt);
        String tried = base.metadataFileLocation();
        base = operations.refresh();
        faults += Objects.equals(tried, base.metadataFileLocation()) ? 1 : 0;
        if (faults > MOST_FAULTS || attempt == MOST_ATTEMPTS) {
          throw e;
        }
      }
    }
  }
}
