package dev.landfall.daemon.load;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Holds the events of another table, a renamed column, and a truncate of one table of several. */
final class FeedGuard implements Guard {
  @Override
  public @Nullable Disposition check(List<FileUnit> delivery, BatchState state) {
    return Guard.hold(
        state.notes.feed.doubt(
            state.config,
            state.tableColumns,
            delivery.stream().map(unit -> unit.done().feed()).toList()));
  }
}
