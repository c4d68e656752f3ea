package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.error.UsageException;
import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.manifest.Manifest;
import dev.landfall.catalog.manifest.TextMaps;
import dev.landfall.catalog.merge.Lineages;
import dev.landfall.catalog.merge.LocalMerge;
import dev.landfall.catalog.merge.OwnColumns;
import dev.landfall.catalog.merge.Restatement;
import dev.landfall.catalog.merge.UnfitException;
import dev.landfall.catalog.table.Batch;
import dev.landfall.catalog.table.Definition;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.read.ReadResult;
import dev.landfall.daemon.read.Shape;
import java.io.Closeable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads a batch's parcels into one stage, again and again until they agree on the types. */
final class ParcelReading implements Closeable {

  private final Inflow.Target target;
  private final TableConfig config;
  private final Batch batch;
  private final List<ParcelJob> jobs;
  private final Shape start;
  private final Set<String> storedUntyped;

  /** How the watermarks were moved, by turn; read when first needed. */
  private final NavigableMap<Long, Map<String, String>> moves = new TreeMap<>();

  final boolean keepsLineage;

  Shape shape;
  Batch.@Nullable Load load;
  @Nullable Watermarks watermarks;

  ParcelReading(
      Inflow.Target target,
      Batch batch,
      List<ParcelJob> jobs,
      Shape start,
      Set<String> storedUntyped) {
    this.target = target;
    this.batch = batch;
    this.jobs = jobs;
    this.start = start;
    this.storedUntyped = storedUntyped;
    config = target.config();
    keepsLineage = jobs.stream().allMatch(job -> job.parcel.origin() != null);
    shape = start;
  }

  List<ParcelJob> alive() {
    return jobs.stream().filter(ParcelJob::isAlive).toList();
  }

  /** On return each parcel is dropped, or staged in the types that the staged ones call for. */
  void settle() {
    for (boolean first = true; ; first = false) {
      boolean dropped = holdBack();
      Shape next = keepsLineage ? target.reader().complete(fold()) : fold();
      boolean sameColumns =
          next.fields().equals(shape.fields()) && next.dateOrders().equals(shape.dateOrders());
      shape = next;
      // Which rows are late depends on which parcels came before.
      boolean shifted = config.watermark() != null && (dropped || !unread().isEmpty());
      if (first || !sameColumns || shifted) {
        restage();
      }
      List<ParcelJob> unread = unread();
      if (unread.isEmpty() && !holdBack()) {
        return;
      }
      read(unread);
    }
  }

  private List<ParcelJob> unread() {
    return jobs.stream().filter(job -> job.isAlive() && job.done == null).toList();
  }

  /** Has the parcels wait that may not load without a failed one; false if there are none. */
  private boolean holdBack() {
    Map<Long, String> failed = new HashMap<>();
    jobs.stream()
        .filter(job -> job.arrives() && job.status == FileStatus.FAILED)
        .forEach(job -> failed.putIfAbsent(job.parcel.delivery(), job.parcel.name()));
    boolean any = false;
    String ahead = null;
    for (ParcelJob job : jobs) {
      String obstacle = ahead == null ? failed.get(job.parcel.delivery()) : ahead;
      ahead = config.quality().stopOnFailure() ? obstacle : null;
      if (obstacle != null && job.isAlive() && job.arrives()) {
        job.drop(FileStatus.WAITING, "it waits for " + obstacle + ", which is failed");
        any = true;
      }
    }
    return any;
  }

  private Shape fold() {
    Shape grown = start;
    Map<String, Boolean> wide = new HashMap<>();
    for (ParcelJob job : alive()) {
      try {
        grown =
            job.evidence == null
                ? grown
                : target
                    .reader()
                    .grow(
                        grown,
                        job.evidence,
                        path -> wide.computeIfAbsent(path, target.table()::mayHoldWideLongs));
      } catch (BadFileException e) {
        job.drop(FileStatus.FAILED, String.valueOf(e.getMessage()));
      }
    }
    return grown;
  }

  private void restage() {
    close();
    load = null;
    for (ParcelJob job : jobs) {
      job.done = null;
      job.readings.onNewStage();
    }
    if (shape.fields().isEmpty()) {
      return;
    }
    try {
      watermarks = Watermarks.of(config, shape, target.table());
      load = batch.load(definition(), jobs.size() + 1, 0);
    } catch (UnfitException e) {
      throw new UsageException(e.getMessage() + ".", e);
    }
  }

  private Definition definition() {
    Definition plain = Shapes.definition(config, shape, storedUntyped);
    List<Definition.Field> columns = new ArrayList<>(plain.columns());
    Lineages.COLUMNS.stream()
        .filter(column -> keepsLineage || column.name().equals(OwnColumns.LOADED_AT))
        .forEach(column -> columns.add(new Definition.Field(column.name(), column.type(), false)));
    return new Definition(
        columns,
        plain.untyped(),
        plain.partitionBy(),
        plain.formatVersion(),
        plain.properties(),
        plain.rules());
  }

  private void read(List<ParcelJob> unread) {
    Intake.Round round =
        new Intake.Round(
            shape,
            load == null ? null : merge().staging(),
            batch.rejects().collector(),
            Shapes.dateColumn(config, shape),
            target.checkpoint());
    if (load == null) {
      // Until one parcel has shown some columns, all the others would only say the same.
      for (int i = 0; i < unread.size() && (i == 0 || unread.get(i - 1).evidence == null); i++) {
        read(unread.get(i), round);
      }
    } else if (watermarks != null) {
      unread.forEach(job -> read(job, round));
    } else {
      target.table().workshop().workers().forEach(unread, job -> read(job, round));
    }
  }

  /** Rows of a file that came before are judged as they were then. */
  private Watermarks.@Nullable Gate gate(Parcel parcel) {
    Restatement.Role role = parcel.role();
    if (watermarks == null || !(role.arrives() || role == Restatement.Role.STANDING)) {
      return null;
    }
    Manifest manifest = target.table().manifest();
    FileRecord known = manifest.file(parcel.name());
    if (known == null
        || known.applied() == null
        || (role == Restatement.Role.NEW && !parcel.replaces())) {
      return watermarks.gate();
    }
    if (moves.isEmpty()) {
      manifest.readAll(
          row -> {
            if (row.watermarks() != null && manifest.holds(row.batch().id())) {
              moves.put(row.turn(), TextMaps.read(row.watermarks()));
            }
          });
    }
    Map<String, String> then = new HashMap<>();
    moves.headMap(known.applied().firstTurn()).values().forEach(then::putAll);
    return watermarks.gate(then);
  }

  /** Rows from another table are always merged on this machine. */
  LocalMerge merge() {
    return (LocalMerge) requireNonNull(load).merge();
  }

  private void read(ParcelJob job, Intake.Round round) {
    target.checkpoint().run();
    Intake intake = job.intake(round, () -> gate(job.parcel), batch.loadedAt());
    job.haul = null;
    try {
      ReadResult result =
          target.reader().read(job.parcel.name(), job.parcel.rows(), shape, job.evidence, intake);
      if (result instanceof ReadResult.Done done) {
        job.haul = intake.haul();
        String failure = job.arrives() ? job.haul().tooManyRejects(config, done.filtered()) : null;
        if (failure != null) {
          throw new BadFileException(failure);
        }
        job.done = done;
        if (watermarks != null && job.arrives()) {
          watermarks.advance(job.haul().moved());
        }
      } else {
        job.evidence = ((ReadResult.Outgrown) result).evidence();
        Pass.requireFewTries(++job.tries);
      }
    } catch (BadFileException | UnfitException e) {
      job.drop(FileStatus.FAILED, String.valueOf(e.getMessage()));
    }
  }

  @Override
  public void close() {
    if (load != null) {
      load.close();
    }
  }
}
