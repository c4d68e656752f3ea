package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.rows.Tuples;
import dev.landfall.catalog.rows.ValueText;
import dev.landfall.daemon.choose.Candidate;
import dev.landfall.daemon.choose.FileOrder;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.config.SourceConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.read.Names;
import dev.landfall.daemon.read.Shape;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Goes through a batch's deliveries in order, as if each had come alone, and drops those that may
 * not load. What it leaves in {@link #notes} is the table's state after the rest.
 */
final class Judge {
  final Notes notes;

  private final TableConfig config;
  private final MergeConfig merge;
  private final FileOrder order;
  private final Shape shape;
  private final Set<String> tableColumns;
  private boolean anyApplied;

  Judge(TableConfig config, Notes notes, Shape committed, Shape shape) {
    this.config = config;
    this.notes = notes;
    this.shape = shape;
    merge = config.merge();
    order = new FileOrder(config);
    tableColumns = new HashSet<>(committed.names());
  }

  void judge(List<List<Job>> deliveries) {
    Job obstacle = null;
    for (List<Job> delivery : deliveries) {
      if (obstacle != null && delivery.get(0).candidate.cause() != Candidate.Cause.COPY) {
        delivery.forEach(job -> job.postpone("an earlier file stands in its way"));
        continue;
      }
      if (blocker(delivery) == null && passesOver(delivery)) {
        continue;
      }
      if (blocker(delivery) == null) {
        check(alive(delivery));
      }
      Job blocker = blocker(delivery);
      if (blocker == null) {
        apply(alive(delivery));
        continue;
      }
      FileStatus status = requireNonNull(blocker.dropped).status();
      for (Job job : alive(delivery)) {
        if (status == null || job.isBystander()) {
          job.postpone("its delivery is not whole");
        } else {
          job.drop(
              FileStatus.WAITING,
              "its delivery waits for " + blocker.path() + ", which is " + status.label());
        }
      }
      if (config.quality().stopOnFailure()) {
        obstacle = blocker;
      }
    }
  }

  private static List<Job> alive(List<Job> delivery) {
    return delivery.stream().filter(Job::isAlive).toList();
  }

  private static @Nullable Job blocker(List<Job> delivery) {
    return delivery.stream()
        .filter(
            job ->
                job.dropped != null
                    && job.dropped.status() != FileStatus.SKIPPED
                    && job.dropped.status() != FileStatus.WAITING)
        .findFirst()
        .orElse(null);
  }

  /**
   * Leaves a delivery alone if all that is new in it was skipped, or if it would replace rows while
   * lacking a file whose change is ignored.
   */
  private boolean passesOver(List<Job> delivery) {
    List<Job> alive = alive(delivery);
    Job ignored =
        merge.mode() == MergeConfig.Mode.MIRROR
                || merge.mode() == MergeConfig.Mode.REPLACE_PARTITIONS
            ? delivery.stream().filter(job -> job.ignored).findFirst().orElse(null)
            : null;
    if (ignored != null) {
      skip(
          alive,
          "its delivery is not whole without " + ignored.path() + ", whose change is ignored");
    } else if (alive.stream().allMatch(Job::isCompanion)) {
      alive.forEach(job -> job.postpone("its delivery has no new rows"));
    }
    return alive(delivery).isEmpty();
  }

  private static void skip(List<Job> delivery, String why) {
    for (Job job : delivery) {
      if (job.isCompanion() || (job.isReloaded() && job.candidate.loaded() != null)) {
        job.postpone(why);
      } else {
        job.drop(FileStatus.SKIPPED, why);
      }
    }
  }

  private void check(List<Job> delivery) {
    boolean approved = delivery.stream().anyMatch(Job::isApproved);
    String rollback =
        approved
            ? null
            : delivery.stream()
                .map(this::rollsBack)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    String older =
        rollback == null && merge.mode() == MergeConfig.Mode.MIRROR
            ? olderExport(delivery, approved)
            : null;
    if (older != null) {
      skip(delivery, older);
      return;
    }
    String doubt =
        approved
            ? null
            : Stream.<Supplier<@Nullable String>>of(
                    () -> rollback,
                    () -> renames(delivery),
                    () -> cutOff(delivery),
                    () -> swings(delivery))
                .map(Supplier::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    if (doubt != null) {
      hold(delivery, doubt, config);
    }
  }

  static void hold(List<Job> delivery, String why, TableConfig config) {
    for (Job job : delivery) {
      if (job.isCompanion() || job.candidate.cause() == Candidate.Cause.COPY) {
        job.postpone(why);
      } else {
        job.drop(
            FileStatus.HELD,
            why + ". To load it as it is, run `landfall approve " + config.name() + "`");
      }
    }
  }

  /**
   * Without {@code sequence-by}, the order of files is all that keeps old values from overwriting
   * new ones.
   */
  private @Nullable String rollsBack(Job job) {
    FileOrder.Place furthest = notes.furthest;
    if (merge.mode() == MergeConfig.Mode.APPEND || furthest == null) {
      return null;
    }
    if (job.isCompanion()) {
      return merge.keyed() && merge.sequenceBy().isEmpty() && isOvertaken(job)
          ? "its folder changed after later files were applied, so it could roll their rows back; set sequence-by, or on-change to say what such a change means"
          : null;
    }
    if (order.isFullLoad(job.path()) && !order.isFullLoad(furthest.path())) {
      return "it is a full load, but change files were applied before it; make it the whole table with `landfall reload "
          + config.name()
          + " 'LOAD*' --as-full`";
    }
    if (!merge.sequenceBy().isEmpty()) {
      return null;
    }
    if (job.candidate.loaded() != null) {
      return isOvertaken(job)
          ? "it changed after later files were applied, so it could roll their rows back; set sequence-by, or on-change to say what such a change means"
          : null;
    }
    boolean early =
        merge.mode() == MergeConfig.Mode.UPSERT
            && config.source().order() == SourceConfig.Order.NAME
            && !order.isFullLoad(job.path())
            && order.compare(job.candidate.place(), furthest) < 0;
    return early
        ? "it sorts before "
            + furthest.path()
            + ", which is already applied, so it could roll rows back; set sequence-by if the rows can tell which is newer"
        : null;
  }

  /** Whether others were applied after this loaded file, and no setting says what to do then. */
  private boolean isOvertaken(Job job) {
    FileRecord.Applied loaded = job.candidate.loaded();
    return loaded != null
        && (anyApplied || loaded.turn() < notes.lastTurn)
        && config.source().onChange() == null;
  }

  private @Nullable String olderExport(List<Job> delivery, boolean approved) {
    if (merge.sequenceBy().isEmpty()) {
      FileOrder.Place furthest = notes.furthest;
      boolean isNew =
          !approved && delivery.stream().allMatch(job -> job.candidate.loaded() == null);
      return isNew
              && furthest != null
              && order.compare(last(delivery).candidate.place(), furthest) < 0
          ? "it is older than the export that the table mirrors, " + furthest.path()
          : null;
    }
    Object date = dateOf(delivery);
    Object applied =
        date == null || notes.exportDate == null
            ? null
            : ValueText.parse(dateType(), notes.exportDate);
    return applied != null
            && Tuples.compare(Tuples.of(dateType(), date), Tuples.of(dateType(), applied)) < 0
        ? "it is older than the export that the table mirrors, that of " + notes.exportDate
        : null;
  }

  /** The value of a dated export's {@code sequence-by} column; null for any other delivery. */
  @Nullable Object dateOf(List<Job> delivery) {
    if (merge.mode() != MergeConfig.Mode.MIRROR
        || merge.sequenceBy().isEmpty()
        || Names.find(shape.names(), merge.sequenceBy().get(0)) < 0) {
      return null;
    }
    List<String> names = List.copyOf(delivery.get(0).pathColumns.keySet());
    int column = Names.find(names, merge.sequenceBy().get(0));
    Object spelt =
        column < 0
            ? null
            : ValueText.parse(
                dateType(), requireNonNull(delivery.get(0).pathColumns.get(names.get(column))));
    return delivery.stream()
        .map(job -> job.haul().date())
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(spelt);
  }

  private Type dateType() {
    return shape.fields().get(Names.find(shape.names(), merge.sequenceBy().get(0))).type();
  }

  private @Nullable String renames(List<Job> delivery) {
    for (Job job : delivery) {
      if (!merge.keyed() || !job.done().facts().tabular()) {
        continue;
      }
      List<String> columns = job.done().columns();
      List<String> lacking =
          notes.lastColumns.stream().filter(name -> !columns.contains(name)).toList();
      List<String> brought = columns.stream().filter(name -> !tableColumns.contains(name)).toList();
      if (!lacking.isEmpty() && !brought.isEmpty()) {
        return "it lacks "
            + String.join(", ", lacking)
            + " and brings "
            + String.join(", ", brought)
            + ", which looks like a rename and would blank stored values; if so, set rename: {"
            + brought.get(0)
            + ": "
            + lacking.get(0)
            + "}";
      }
    }
    return null;
  }

  private @Nullable String cutOff(List<Job> delivery) {
    if (merge.mode() != MergeConfig.Mode.MIRROR) {
      return null;
    }
    if (delivery.stream().allMatch(job -> job.haul().taken() == 0)) {
      return "it has no rows, and would empty the table";
    }
    return delivery.stream()
        .filter(job -> job.done().facts().cutOff())
        .findFirst()
        .map(job -> job.path() + " ends in a short row with no line end, so it looks cut off")
        .orElse(null);
  }

  private @Nullable String swings(List<Job> delivery) {
    Double factor = config.quality().guards().rowCountSwing();
    if (factor == null
        || notes.recentRows.size() < 3
        || delivery.stream().anyMatch(job -> job.afterLine > 0)) {
      return null;
    }
    List<Long> sorted = notes.recentRows.stream().sorted().toList();
    double median = (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2.0;
    long rows = rows(delivery);
    boolean swung =
        rows != median && ((double) rows >= median * factor || (double) rows * factor <= median);
    return swung
        ? "it has "
            + rows
            + " rows where recent files had about "
            + Math.round(median)
            + ", which trips guards.row-count-swing"
        : null;
  }

  private void apply(List<Job> delivery) {
    if (delivery.isEmpty()) {
      return;
    }
    anyApplied = true;
    for (Job job : delivery) {
      tableColumns.addAll(job.done().columns());
      if (job.done().facts().tabular() && !job.done().columns().isEmpty()) {
        notes.lastColumns = job.done().columns();
      }
    }
    if (delivery.stream().allMatch(job -> job.afterLine == 0)) {
      notes.addRecent(rows(delivery));
    }
    FileOrder.Place place = last(delivery).candidate.place();
    if (notes.furthest == null || order.compare(place, notes.furthest) > 0) {
      notes.furthest = place;
    }
    notes.lastPlaceTime = place.time();
    notes.lastVersionTime = last(delivery).time;
    Object date = dateOf(delivery);
    notes.exportDate = date == null ? notes.exportDate : ValueText.of(date);
  }

  private static long rows(List<Job> delivery) {
    return delivery.stream()
        .mapToLong(
            job ->
                job.haul().taken()
                    + job.haul().skipped()
                    + job.haul().rejected()
                    + job.done().filtered())
        .sum();
  }

  private static Job last(List<Job> delivery) {
    return delivery.get(delivery.size() - 1);
  }
}
