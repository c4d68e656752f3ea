package dev.landfall.daemon.load;

import dev.landfall.catalog.manifest.FileStatus;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One reason not to apply a delivery. Loads, reloads and rebuilds pass the same guards. */
interface Guard {
  /** Asked for each delivery in turn, once it is read. Null lets it through. */
  default @Nullable Disposition check(List<FileUnit> delivery, BatchState state) {
    return null;
  }

  /** Why the deliveries that came through must be held, given what they would do; or null. */
  default @Nullable String checkPlan(List<FileUnit> loading, MergePlan plan, BatchState state) {
    return null;
  }

  /** Whether the user has lifted this guard for these files. */
  default boolean isWaived(List<FileUnit> units, BatchState state) {
    return state.isApproved(units);
  }

  static @Nullable Disposition hold(@Nullable String why) {
    return why == null ? null : Disposition.of(FileStatus.HELD, why);
  }

  /** The first reason that there is to hold one of the files. */
  static @Nullable Disposition holdAny(
      List<FileUnit> delivery, Function<FileUnit, @Nullable String> why) {
    return hold(delivery.stream().map(why).filter(Objects::nonNull).findFirst().orElse(null));
  }
}
