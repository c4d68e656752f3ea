package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.merge.TextOrder;
import dev.landfall.catalog.rows.Tuples;
import dev.landfall.catalog.rows.ValueText;
import dev.landfall.daemon.choose.Candidate;
import dev.landfall.daemon.choose.Choice;
import dev.landfall.daemon.choose.FileOrder;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.read.Names;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** A mirror shows its newest export, so at its own place an older one has no effect. */
final class OlderExportGuard implements Guard {
  private static final String OLDER = "it is older than the export that the table mirrors, ";

  @Override
  public boolean isWaived(List<Job> jobs, BatchState state) {
    return !state.mode().replacesTable();
  }

  @Override
  public @Nullable Disposition check(List<Job> delivery, BatchState state) {
    return state.config.merge().sequenceBy().isEmpty()
        ? skip(byPlace(delivery, state))
        : byDate(delivery, state);
  }

  private static @Nullable String byPlace(List<Job> delivery, BatchState state) {
    FileOrder.Place furthest = state.notes.furthest;
    boolean atItsPlace =
        state.choice.intent() != Choice.Intent.FULL_EXTRACT
            && delivery.stream()
                .allMatch(
                    job ->
                        job.isReloaded()
                            || (job.candidate.loaded() == null
                                && job.candidate.cause() != Candidate.Cause.APPROVED));
    return atItsPlace && state.isBefore(delivery.get(delivery.size() - 1).standing(), furthest)
        ? OLDER + requireNonNull(furthest).path()
        : null;
  }

  private static @Nullable Disposition byDate(List<Job> delivery, BatchState state) {
    Object date = state.dateOf(delivery);
    String mirrored = state.notes.exportDate;
    Object applied =
        date == null || mirrored == null ? null : ValueText.parse(state.dateType(), mirrored);
    if (applied == null) {
      return null;
    }
    String column = state.config.merge().sequenceBy().get(0);
    OptionalInt order =
        date instanceof String text
                && Names.find(List.copyOf(state.config.columns().keySet()), column) < 0
            ? TextOrder.compare(text, applied.toString())
            : OptionalInt.of(
                Tuples.compare(
                    Tuples.of(state.dateType(), date), Tuples.of(state.dateType(), applied)));
    if (order.isEmpty()) {
      return Disposition.of(
          FileStatus.FAILED, TextOrder.doubt(column, String.valueOf(date), applied.toString()));
    }
    return skip(order.getAsInt() < 0 ? OLDER + "that of " + mirrored : null);
  }

  private static @Nullable Disposition skip(@Nullable String why) {
    return why == null ? null : Disposition.of(FileStatus.SKIPPED, why);
  }
}
