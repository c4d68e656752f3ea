package dev.landfall.daemon.pipeline;

import dev.landfall.catalog.error.LandfallException;
import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.work.Backoff;
import dev.landfall.daemon.config.TableConfig;
import java.io.Closeable;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Polls every table until it is told to stop. A table in trouble is tried again, ever less often,
 * and stops no other.
 */
public final class Daemon implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Daemon.class);
  private static final Backoff OUTAGE = new Backoff(Duration.ofSeconds(1), Duration.ofMinutes(1));

  /** Listing takes a tenth of the time at most. */
  private static final int REST_PER_LISTING = 9;

  private final Lakehouse lakehouse;
  private final List<Watch> watches;
  private final Predicate<Duration> stopsWithin;

  /**
   * {@code stopsWithin} waits for at most the given time, and tells whether the daemon is to stop.
   */
  public Daemon(Lakehouse lakehouse, List<TableConfig> tables, Predicate<Duration> stopsWithin) {
    this.lakehouse = lakehouse;
    this.stopsWithin = stopsWithin;
    watches = tables.stream().map(table -> new Watch(table)).toList();
  }

  /**
   * Returns once stopped; throws if the configuration fits none of the tables, since waiting cannot
   * cure that.
   */
  public void run(Request request, Consumer<Summary> afterCommit) {
    LOG.info(
        "Watching {}.",
        watches.stream()
            .map(watch -> watch.table.name().toString())
            .collect(Collectors.joining(", ")));
    while (true) {
      Watch next =
          Collections.min(
              watches, Comparator.comparingLong(watch -> watch.due - System.nanoTime()));
      if (stopsWithin.test(Duration.ofNanos(Math.max(0, next.due - System.nanoTime())))) {
        return;
      }
      try {
        next.poll(request, afterCommit);
      } catch (StoppedException e) {
        return;
      }
      if (watches.stream().allMatch(watch -> watch.failure instanceof UsageException)) {
        throw new UsageException("No table can be loaded as it is configured.");
      }
    }
  }

  @Override
  public void close() {
    watches.forEach(Watch::close);
  }

  /** One table, and when it is next looked at. */
  private final class Watch {
    final TableConfig table;
    long due = System.nanoTime();
    @Nullable LandfallException failure;
    private @Nullable Feed pipeline;
    private int failures;
    private boolean started;

    Watch(TableConfig table) {
      this.table = table;
    }

    void poll(Request request, Consumer<Summary> afterCommit) {
      Duration rest;
      try {
        if (pipeline == null) {
          pipeline = lakehouse.pipeline(table, () -> stopsWithin.test(Duration.ZERO));
        }
        // Trust is given for the history as the user saw it, not for whatever happens to it later.
        boolean settling =
            pipeline.poll(
                started ? Request.PLAIN : request, new Summary(table.name()), afterCommit);
        if (failure != null) {
          LOG.info("{}: working again", table.name());
        }
        started = true;
        failure = null;
        failures = 0;
        Duration wanted =
            settling
                ? Collections.min(List.of(table.source().poll(), table.source().settle()))
                : table.source().poll();
        rest =
            Collections.max(List.of(wanted, pipeline.listingTime().multipliedBy(REST_PER_LISTING)));
      } catch (StoppedException e) {
        throw e;
      } catch (RuntimeException e) {
        failure = lakehouse.explain(e);
        rest = OUTAGE.after(++failures);
        LOG.error(
            "{}: {} Trying again in {} s.",
            table.name(),
            failure.getMessage(),
            Math.max(1, rest.toSeconds()),
            failure);
      }
      due = System.nanoTime() + rest.toNanos();
    }

    void close() {
      if (pipeline != null) {
        pipeline.close();
      }
    }
  }
}
