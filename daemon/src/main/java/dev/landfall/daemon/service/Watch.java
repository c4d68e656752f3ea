package dev.landfall.daemon.service;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.error.LandfallException;
import dev.landfall.catalog.work.Backoff;
import dev.landfall.daemon.choose.Choice;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.pipeline.Request;
import dev.landfall.daemon.pipeline.StoppedException;
import dev.landfall.daemon.pipeline.Summary;
import dev.landfall.daemon.pipeline.Supervisor;
import dev.landfall.daemon.pipeline.TablePoller;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One table's thread: it polls, rests, and after a failure tries again, ever less often. */
final class Watch implements Supervisor {
  private static final Logger LOG = LoggerFactory.getLogger(Watch.class);
  private static final Backoff OUTAGE = new Backoff(Duration.ofSeconds(1), Duration.ofMinutes(1));

  /** Listing takes a tenth of the time at most. */
  private static final int REST_PER_LISTING = 9;

  /** What all tables share. */
  interface Host {
    TablePoller poller(TableConfig table, Supervisor supervisor);

    LandfallException explain(RuntimeException failure);

    void committed(Summary commit);

    /** {@code first} is whether the poll before succeeded. */
    void failed(TableConfig table, LandfallException failure, boolean first);
  }

  private final Vitals vitals;
  private final TableConfig table;
  private final Host host;
  private final Semaphore turns;
  private final Progress progress;
  private final Semaphore alarm = new Semaphore(0);
  private final CountDownLatch stop = new CountDownLatch(1);
  private @Nullable TablePoller poller;
  private int failures;

  /** Each permit of {@code turns} stands for the memory of one batch. */
  Watch(Vitals vitals, Host host, Semaphore turns, Progress progress) {
    this.vitals = vitals;
    this.host = host;
    this.turns = turns;
    this.progress = progress;
    table = vitals.table;
  }

  TableConfig table() {
    return table;
  }

  void run(Request first) {
    try {
      // Trust is given for the history as the user saw it, not for whatever happens to it later.
      while (!isStopping()) {
        poll(vitals.lastSuccess == null ? first : Request.PLAIN);
      }
    } catch (StoppedException | InterruptedException e) {
      LOG.debug("{}: stopped", table.name());
    } finally {
      if (poller != null) {
        poller.close();
      }
    }
  }

  /** Has the next poll come sooner. */
  void wake() {
    if (alarm.availablePermits() == 0) {
      alarm.release();
    }
  }

  void stop() {
    stop.countDown();
    alarm.release();
  }

  private void poll(Request request) throws InterruptedException {
    Duration least;
    Duration most;
    alarm.drainPermits();
    vitals.working(true);
    try {
      boolean settling = load(request);
      least = requireNonNull(poller).listingTime().multipliedBy(REST_PER_LISTING);
      most =
          settling
              ? Collections.min(List.of(table.source().poll(), table.source().settle()))
              : table.source().poll();
    } catch (StoppedException e) {
      throw e;
    } catch (RuntimeException e) {
      LandfallException failure = host.explain(e);
      least = OUTAGE.after(++failures);
      most = least;
      vitals.failure = failure;
      LOG.error(
          "{}: {} Trying again in {} s.",
          table.name(),
          failure.getMessage(),
          Math.max(1, least.toSeconds()),
          failure);
      host.failed(table, failure, failures == 1);
    } finally {
      vitals.working(false);
      progress.due(table.name(), Choice.Backlog.NONE);
    }
    if (!stop.await(least.toNanos(), TimeUnit.NANOSECONDS)
        && alarm.tryAcquire(most.minus(least).toNanos(), TimeUnit.NANOSECONDS)) {
      LOG.debug("{}: woken", table.name());
    }
  }

  private boolean load(Request request) {
    if (poller == null) {
      poller = host.poller(table, this);
    }
    Summary total = new Summary(table.name());
    boolean settling =
        poller.poll(
            request,
            total,
            commit -> {
              vitals.committed(commit);
              host.committed(commit);
            });

    if (failures > 0) {
      LOG.info("{}: working again", table.name());
    }
    failures = 0;
    vitals.polled(total);
    return settling;
  }

  @Override
  public boolean isStopping() {
    vitals.beat();
    return stop.getCount() == 0;
  }

  @Override
  public <T> T inTurn(Supplier<T> work) {
    vitals.working(false);
    turns.acquireUninterruptibly();
    try {
      vitals.working(true);
      return work.get();
    } finally {
      turns.release();
    }
  }

  @Override
  public void due(Choice.Backlog backlog) {
    vitals.backlog = backlog;
    progress.due(table.name(), backlog);
  }

  @Override
  public void read(long bytes) {
    vitals.beat();
    progress.read(table.name(), bytes);
  }
}
