package dev.landfall.daemon.load;

import dev.landfall.daemon.choose.FileOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A full load that comes after change files would bring back rows that they have changed. */
final class FullLoadGuard implements Guard {
  @Override
  public Job.@Nullable Dropped check(List<Job> delivery, BatchState state) {
    FileOrder.Place furthest = state.notes.furthest;
    return Guard.holdAny(
        delivery,
        job ->
            furthest != null
                    && !job.isCompanion()
                    && state.order.isFullLoad(job.path())
                    && !state.order.isFullLoad(furthest.path())
                ? "it is a full load, but change files were applied before it; make it the whole table with `landfall reload "
                    + state.config.name()
                    + " '*LOAD*' --as-full`"
                : null);
  }
}
