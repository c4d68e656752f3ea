package dev.landfall.daemon.load;


import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.merge.RowCounts;
import dev.landfall.catalog.table.ManagedTable;
import dev.landfall.daemon.config.TableConfig;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes a batch's deliveries past every guard, in order, as if each had come alone. */
final class Guards {
  private static final List<Guard> ALL =
      List.of(
          new SkippedBeforeGuard(),
          new FullLoadGuard(),
          new OlderExportGuard(),
          new RollbackGuard(),
          new NewVersionGuard(),
          new FeedGuard(),
          new ColumnsGuard(),
          new CutOffGuard(),
          new ExportPartsGuard(),
          new RowCountGuard(),
          new ChangeShareGuard());

  /** A guard's reason against a plan. */
  record Objection(Guard guard, String why) {}

  private Guards() {}

  /** Drops the deliveries that may not load, and leaves in the state what the rest make of it. */
  static void check(List<List<Job>> deliveries, BatchState state) {
    boolean blocked = false;
    for (List<Job> delivery : deliveries) {
      if (blocked && !delivery.get(0).candidate.ridesAlong()) {
        delivery.forEach(job -> job.postpone("an earlier file stands in its way"));
        continue;
      }
      if (blocker(delivery) == null && passesOver(delivery, state)) {
        continue;
      }
      if (blocker(delivery) == null) {
        checkOne(alive(delivery), state);
      }
      Job blocker = blocker(delivery);
      if (blocker != null) {
        waitFor(blocker, delivery);
        // Files that are merely left for later keep their order too.
        blocked |=
            state.config.quality().stopOnFailure()
                || (blocker.isLeftForLater() && state.config.dependsOnFileOrder());
      } else if (!alive(delivery).isEmpty()) {
        state.apply(alive(delivery));
      }
    }
  }

  static @Nullable Objection checkPlan(List<Job> loading, MergePlan plan, BatchState state) {
    for (Guard guard : ALL) {
      String why = guard.isWaived(loading, state) ? null : guard.checkPlan(loading, plan, state);
      if (why != null) {
        return new Objection(guard, why);
      }
    }
    return null;
  }

  /** Why these changes to a derived table are too many; null if they are not. */
  static @Nullable String tripped(TableConfig config, ManagedTable table, RowCounts counts) {
    MergePlan plan = new MergePlan(counts, List::of);
    return ChangeShareGuard.tripped(config, table, plan.removed(), plan.updated());
  }

  private static void checkOne(List<Job> delivery, BatchState state) {
    for (Guard guard : ALL) {
      Disposition verdict = guard.isWaived(delivery, state) ? null : guard.check(delivery, state);
      if (verdict != null) {
        drop(delivery, verdict, state.config);
        return;
      }
    }
  }

  /** Files that stand loaded as they are keep their records. */
  static void drop(List<Job> delivery, Disposition verdict, TableConfig config) {
    FileStatus status = verdict.status();
    for (Job job : delivery) {
      boolean stands =
          job.isCompanion()
              || job.candidate.ridesAlong()
              || (job.isReloaded()
                  && job.candidate.loaded() != null
                  && (status == FileStatus.SKIPPED || job.candidate.isApproved()));
      if (stands || status == null) {
        job.postpone(verdict.reason());
      } else if (status == FileStatus.HELD) {
        job.hold(verdict.reason(), config);
      } else {
        job.drop(verdict);
      }
    }
  }

  private static void waitFor(Job blocker, List<Job> delivery) {
    FileStatus status = blocker.droppedAs();
    for (Job job : alive(delivery)) {
      if (status == null || job.isBystander()) {
        job.postpone("its delivery is not whole");
      } else {
        job.drop(
            FileStatus.WAITING,
            "its delivery waits for " + blocker.path() + ", which is " + status.label());
      }
    }
  }

  static List<Job> alive(List<Job> jobs) {
    return jobs.stream().filter(Job::isAlive).toList();
  }

  /** A file that is failed or held counts before one that is only left for later. */
  private static @Nullable Job blocker(List<Job> delivery) {
    return delivery.stream()
        .filter(
            job ->
                !job.isAlive()
                    && job.droppedAs() != FileStatus.SKIPPED
                    && job.droppedAs() != FileStatus.WAITING)
        .min(Comparator.comparing(Job::isLeftForLater))
        .orElse(null);
  }

  /**
   * Leaves a delivery alone if all that is new in it was skipped, or if it would replace rows while
   * lacking a file whose change is ignored.
   */
  private static boolean passesOver(List<Job> delivery, BatchState state) {
    List<Job> alive = alive(delivery);
    Job ignored =
        state.mode().needsWholeDelivery()
            ? delivery.stream()
                .filter(job -> job.is(Disposition.Kind.IGNORED))
                .findFirst()
                .orElse(null)
            : null;
    if (ignored != null) {
      drop(
          alive,
          Disposition.of(
              FileStatus.SKIPPED,
              "its delivery is not whole without " + ignored.path() + ", whose change is ignored"),
          state.config);
    } else if (alive.stream().allMatch(Job::isCompanion)) {
      alive.forEach(job -> job.postpone("its delivery has no new rows"));
    }
    return alive(delivery).isEmpty();
  }
}
