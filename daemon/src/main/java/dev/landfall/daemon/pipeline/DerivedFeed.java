package dev.landfall.daemon.pipeline;

import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.table.ManagedTable;
import dev.landfall.catalog.work.Workshop;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.derive.Follower;
import dev.landfall.daemon.load.Outcome;
import dev.landfall.daemon.upkeep.Upkeep;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.Catalog;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A derived table's way from its upstream to its commits. */
final class DerivedFeed implements Feed {
  private static final Logger LOG = LoggerFactory.getLogger(DerivedFeed.class);

  private final TableConfig config;
  private final ManagedTable table;
  private final Follower follower;
  private final Upkeep upkeep;
  private final Supervisor supervisor;

  DerivedFeed(
      TableConfig config,
      Catalog catalog,
      Workshop workshop,
      boolean upstreamIsDue,
      Supervisor supervisor) {
    this.config = config;
    table = new ManagedTable(catalog, config.name(), workshop);
    this.supervisor = supervisor;
    follower = new Follower(config, catalog, table, upstreamIsDue, supervisor::checkpoint);
    upkeep = new Upkeep(config, table, supervisor::checkpoint);
  }

  @Override
  public boolean poll(Request request, Summary total, Consumer<Summary> afterCommit) {
    if (request.reload() != null && !(request.reload() instanceof Reload.All)) {
      throw new UsageException(
          "it is a derived table, and has no files of its own. Reload them upstream, or build it anew with `landfall reload "
              + config.name()
              + " --all`.");
    }
    table.refreshToWrite(request.trustManifest());
    total.update(table, standing());
    supervisor.inTurn(
        () -> {
          catchUp(request, total, afterCommit);
          return true;
        });
    total.update(table, standing());
    return false;
  }

  private void catchUp(Request request, Summary total, Consumer<Summary> afterCommit) {
    AtomicReference<Summary> next = new AtomicReference<>(newSummary());
    long before = table.cursor().batch();
    follower.catchUp(
        request.reload() != null,
        request.approved(),
        commit -> {
          report(commit);
          Summary own = next.getAndSet(newSummary());
          for (Summary summary : List.of(total, own)) {
            summary.add(commit);
            summary.update(table, standing());
          }
          afterCommit.accept(own);
        });
    if (table.cursor().batch() != before) {
      table.tidy();
    }
    if (!request.dryRun()) {
      upkeep.whenDue();
    }
  }

  private Summary newSummary() {
    Summary summary = new Summary(config.name());
    summary.update(table, Map.of());
    return summary;
  }

  private Map<FileStatus, Integer> standing() {
    return table.manifest().files().stream()
        .collect(Collectors.toMap(FileRecord::status, file -> 1, Integer::sum));
  }

  private void report(Outcome.Committed commit) {
    commit.notices().forEach(notice -> LOG.info("{}: {}", config.name(), notice));
    commit.recorded().stream()
        .filter(file -> file.status().needsAttention())
        .forEach(
            file ->
                LOG.warn(
                    "{}: the change from {} is {}: {}",
                    config.name(),
                    file.path(),
                    file.status().label(),
                    file.reason()));
  }

  @Override
  public Duration listingTime() {
    return Duration.ZERO;
  }

  @Override
  public List<FileRecord> troubled() {
    return table.manifest().files().stream()
        .filter(file -> file.status().needsAttention())
        .toList();
  }

  @Override
  public void close() {
    follower.close();
    table.close();
  }
}
