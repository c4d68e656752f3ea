package dev.landfall.daemon.service;

import dev.landfall.catalog.error.LandfallException;
import dev.landfall.catalog.error.UsageException;
import dev.landfall.daemon.config.Config;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.pipeline.Event;
import dev.landfall.daemon.pipeline.Lakehouse;
import dev.landfall.daemon.pipeline.Request;
import dev.landfall.daemon.pipeline.Summary;
import dev.landfall.daemon.pipeline.Supervisor;
import dev.landfall.daemon.pipeline.TablePoller;
import java.io.Closeable;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The tables of one configuration, each on its own thread, and the server and webhook that report
 * on them.
 */
final class Daemon implements Closeable, Watch.Host {
  private static final Logger LOG = LoggerFactory.getLogger(Daemon.class);

  /**
   * What one table's batch may hold at its peak. As many tables load at once as the heap has room
   * for.
   */
  private static final long HEAP_PER_BATCH = 200L << 20;

  private final Lakehouse lakehouse;
  private final List<Vitals> vitals;
  private final List<Watch> watches;
  private final Metrics metrics;
  private final Consumer<Summary> afterCommit;
  private final Webhook webhook;
  private final @Nullable StatusServer server;
  private final FolderWatch folders;
  private final List<Thread> threads = new ArrayList<>();
  private volatile @Nullable Error fatal;

  /** Throws if the HTTP address cannot be had. */
  Daemon(
      Config config,
      List<TableConfig> tables,
      Request request,
      Progress progress,
      Consumer<Summary> afterCommit) {
    this.afterCommit = afterCommit;
    lakehouse = new Lakehouse(config);
    vitals = tables.stream().map(table -> new Vitals(table, Clock.systemUTC())).toList();
    metrics = new Metrics(vitals);
    server =
        config.http() == null
            ? null
            : new StatusServer(config.http(), vitals, metrics, new StatusPage(lakehouse, vitals));
    webhook = new Webhook(config.webhook());
    Semaphore turns =
        new Semaphore((int) Math.max(1, Runtime.getRuntime().maxMemory() / HEAP_PER_BATCH), true);
    watches = vitals.stream().map(table -> new Watch(table, this, turns, progress)).toList();
    folders =
        new FolderWatch(
            watches.stream()
                .filter(
                    watch ->
                        !watch.table().isDerived()
                            && !watch.table().source().path().contains("://"))
                .collect(
                    Collectors.groupingBy(
                        watch -> Path.of(watch.table().source().path()),
                        Collectors.mapping(watch -> (Runnable) watch::wake, Collectors.toList()))));
    LOG.info("Watching {}.", vitals.stream().map(Vitals::name).collect(Collectors.joining(", ")));
    watches.forEach(
        watch ->
            threads.add(
                Threads.start("landfall-" + watch.table().name(), () -> run(watch, request))));
  }

  private void run(Watch watch, Request request) {
    try {
      watch.run(request);
    } catch (Error e) {
      fatal = e;
    }
  }

  /**
   * Throws if there is no point in going on: after an error of the JVM, or if the configuration
   * fits none of the tables.
   */
  void checkAlive() {
    Error error = fatal;
    if (error != null) {
      throw error;
    }
    if (vitals.stream().allMatch(table -> table.failure instanceof UsageException)) {
      throw new UsageException(
          "No table can be loaded as it is configured. "
              + vitals.stream()
                  .map(table -> table.failure)
                  .filter(Objects::nonNull)
                  .findFirst()
                  .map(Exception::getMessage)
                  .orElse(""));
    }
  }

  boolean makesProgress() {
    return vitals.stream().filter(Vitals::isStalled).count() == 0;
  }

  /** As {@code shop.orders: loading; 4 up to date}. */
  String statusLine() {
    Map<String, List<String>> byState =
        vitals.stream()
            .collect(
                Collectors.groupingBy(
                    Vitals::state,
                    TreeMap::new,
                    Collectors.mapping(Vitals::name, Collectors.toList())));
    return byState.entrySet().stream()
        .map(
            state ->
                (state.getValue().size() > 3
                        ? state.getValue().size() + " tables"
                        : String.join(", ", state.getValue()))
                    + ": "
                    + state.getKey())
        .collect(Collectors.joining("; "));
  }

  @Override
  public TablePoller poller(TableConfig table, Supervisor supervisor) {
    return lakehouse.poller(table, supervisor);
  }

  @Override
  public LandfallException explain(RuntimeException failure) {
    return lakehouse.explain(failure);
  }

  @Override
  public void committed(Summary commit) {
    metrics.committed(commit);
    commit.events().forEach(webhook::send);
    watches.stream()
        .filter(
            watch ->
                watch.table().derivation() != null
                    && watch.table().derivation().from().equals(commit.table()))
        .forEach(Watch::wake);
    synchronized (afterCommit) {
      afterCommit.accept(commit);
    }
  }

  @Override
  public void failed(TableConfig table, LandfallException failure, boolean first) {
    metrics.failed(table.name());
    if (first) {
      webhook.send(Event.outage(table.name(), failure));
    }
  }

  /** Returns once every table has committed or given up its batch. */
  @Override
  public void close() {
    watches.forEach(Watch::stop);
    try {
      for (Thread thread : threads) {
        thread.join();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    folders.close();
    if (server != null) {
      server.close();
    }
    webhook.close();
    lakehouse.close();
  }
}
