package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.rows.ValueText;
import dev.landfall.daemon.choose.Choice;
import dev.landfall.daemon.choose.FileOrder;
import dev.landfall.daemon.choose.FilePlaces;
import dev.landfall.daemon.config.SourceConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.mode.LoadMode;
import dev.landfall.daemon.read.Names;
import dev.landfall.daemon.read.Shape;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** What the guards know of a batch, as its deliveries are gone through in order. */
final class BatchState {
  final Loader loader;
  final TableConfig config;
  final Choice choice;
  final FileOrder order;
  final Shape shape;
  final List<Job> jobs;

  /** As the table stands. */
  final Notes stored;

  /** As the deliveries so far leave it. */
  final Notes notes;

  final Set<String> tableColumns;
  boolean anyApplied;

  BatchState(Loader loader, Choice choice, List<Job> jobs, Shape committed, Shape shape) {
    this.loader = loader;
    this.config = loader.config();
    this.choice = choice;
    this.jobs = jobs;
    this.shape = shape;
    order = new FileOrder(config);
    stored = Notes.of(loader.table().manifest().notes());
    notes = Notes.of(loader.table().manifest().notes());
    tableColumns = new HashSet<>(committed.names());
    // A time in the future, as an earlier version stored it, must not shut out all that follows.
    if (stored.furthest != null
        && config.source().order() != SourceConfig.Order.NAME
        && FilePlaces.isAhead(stored.furthest.time(), loader.table().workshop().nowMicros())) {
      stored.furthest = null;
      notes.furthest = null;
    }
  }

  LoadMode mode() {
    return config.merge().loadMode();
  }

  boolean isApproved(List<Job> some) {
    return choice.intent() == Choice.Intent.FULL_EXTRACT
        || some.stream().anyMatch(job -> job.candidate.isApproved());
  }

  /** Takes in that the source's table was truncated: the files so far order nothing any more. */
  void startAnew() {
    for (Notes each : List.of(stored, notes)) {
      each.furthest = null;
      each.lastConfirmed = null;
      each.lastDeleted = null;
    }
  }

  boolean isBefore(FileOrder.Place place, FileOrder.@Nullable Place other) {
    return other != null && order.compare(place, other) < 0;
  }

  /** Takes in a delivery that has passed every guard. */
  void apply(List<Job> delivery) {
    anyApplied = true;
    for (Job job : delivery) {
      List<String> columns = job.done().columns();
      tableColumns.addAll(columns);
      notes.feed = notes.feed.after(job.done().feed());
      if (job.done().facts().tabular() && !columns.isEmpty()) {
        notes.lastColumns = columns;
      }
      if (job.haul().taken() > 0) {
        Set<String> filled = new TreeSet<>();
        for (int i = 0; i < shape.fields().size(); i++) {
          String name = shape.fields().get(i).name();
          if (job.haul().nulls().get(i) == 0
              && (notes.alwaysFilled == null || notes.alwaysFilled.contains(name))) {
            filled.add(name);
          }
        }
        notes.alwaysFilled = filled;
      }
    }
    if (delivery.stream().allMatch(job -> job.afterLine == 0)) {
      notes.addRecent(rows(delivery));
    }
    Job last = delivery.get(delivery.size() - 1);
    FileOrder.Place place = last.candidate.place();
    if (notes.furthest == null || order.compare(place, notes.furthest) > 0) {
      notes.furthest = place;
    }
    notes.lastPlaceTime = place.time();
    notes.lastVersionTime = last.time;
    notes.lastEndedWithLine = delivery.stream().allMatch(job -> job.done().facts().appendable());
    Object date = dateOf(delivery);
    notes.exportDate = date == null ? notes.exportDate : ValueText.of(date);
  }

  static long rows(List<Job> delivery) {
    return delivery.stream()
        .mapToLong(
            job ->
                job.haul().taken()
                    + job.haul().skipped()
                    + job.haul().rejected()
                    + job.done().filtered())
        .sum();
  }

  /** The value of a dated export's {@code sequence-by} column; null for any other delivery. */
  @Nullable Object dateOf(List<Job> delivery) {
    if (Shapes.dateColumn(config, shape) < 0) {
      return null;
    }
    Map<String, String> pathColumns = delivery.get(0).pathColumns;
    List<String> names = List.copyOf(pathColumns.keySet());
    int column = Names.find(names, config.merge().sequenceBy().get(0));
    Object spelt =
        column < 0
            ? null
            : ValueText.parse(dateType(), requireNonNull(pathColumns.get(names.get(column))));
    return delivery.stream()
        .map(job -> job.haul().date())
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(spelt);
  }

  Type dateType() {
    return shape.fields().get(Shapes.dateColumn(config, shape)).type();
  }
}
