package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.merge.LocalMerge;
import dev.landfall.catalog.merge.Mode;
import dev.landfall.catalog.merge.RowCounts;
import dev.landfall.catalog.merge.Staging;
import dev.landfall.catalog.merge.UnfitException;
import dev.landfall.catalog.rows.Column;
import dev.landfall.catalog.rows.Operation;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.catalog.rows.Tuples;
import dev.landfall.catalog.rows.ValueText;
import dev.landfall.catalog.table.Batch;
import dev.landfall.catalog.table.ManagedTable;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.read.RowReader;
import dev.landfall.daemon.read.Shape;
import java.io.Closeable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/** One attempt at one batch whose rows come from another table: read, planned, then committed. */
public final class Inflow implements Closeable {
  /**
   * The table that takes the rows, and how they are read. The checkpoint throws to have work given
   * up.
   */
  public record Target(
      TableConfig config, RowReader reader, ManagedTable table, Runnable checkpoint) {}

  private final Target target;
  private final TableConfig config;
  private final Batch batch;
  private final Notes notes;
  private final List<ParcelJob> jobs = new ArrayList<>();
  private @Nullable ParcelReading reading;
  private RowCounts counts = new RowCounts();
  private boolean planned;

  public Inflow(Target target, List<Parcel> parcels) {
    this.target = target;
    config = target.config();
    batch = target.table().newBatch();
    notes = Notes.of(target.table().manifest().notes());
    parcels.forEach(parcel -> jobs.add(new ParcelJob(jobs.size(), parcel)));
  }

  /** The columns that the table has. */
  public Shape committed() {
    return Shapes.committed(config, target.table(), notes);
  }

  /** Stages the parcels in these columns, grown as the rows need. */
  public void read(Shape start) {
    reading = new ParcelReading(target, batch, jobs, start, notes.untyped);
    reading.settle();
    Object date = date();
    if (date != null && notes.exportDate != null) {
      Type type = reading.shape.fields().get(Shapes.dateColumn(config, reading.shape)).type();
      Object applied = ValueText.parse(type, notes.exportDate);
      if (Tuples.compare(Tuples.of(type, date), Tuples.of(type, applied)) < 0) {
        drop(
            FileStatus.SKIPPED,
            "it is older than the export that the table mirrors, that of " + notes.exportDate);
      }
    }
  }

  /** In mode mirror, the {@code sequence-by} value of the rows that were read. */
  public @Nullable Object date() {
    return alive().stream()
        .map(job -> job.haul().date())
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** Stages a delete for each row that {@code feed} gives, in the columns of a query's result. */
  public void delete(long time, Consumer<Consumer<RowBatch>> feed) {
    LocalMerge merge = requireNonNull(reading).merge();
    Staging.Input input = merge.staging().input(jobs.size(), 0, "", time);
    feed.accept(
        keys -> {
          List<Column> columns = new ArrayList<>(keys.columns());
          columns.add(ParcelJob.times(batch.loadedAt(), keys.size()));
          Operation[] operations = new Operation[keys.size()];
          Arrays.fill(operations, Operation.DELETE);
          input.add(RowBatch.of(columns), new long[keys.size()], operations);
        });
    merge.accept(input.receipt());
  }

  /** Whether any parcel is still to load. */
  public boolean loadsAny() {
    return !alive().isEmpty();
  }

  /** Keeps every parcel out that was still to load. */
  public void drop(FileStatus status, String reason) {
    alive().forEach(job -> job.drop(status, reason));
  }

  /** The parcels that are to be tried again. */
  public List<Parcel> blocked() {
    return jobs.stream()
        .filter(job -> !job.isAlive() && job.status != FileStatus.SKIPPED)
        .map(job -> job.parcel)
        .toList();
  }

  /** What is wrong with the first parcel that failed; null if none did. */
  public @Nullable String failure() {
    return jobs.stream()
        .filter(job -> job.status == FileStatus.FAILED)
        .map(job -> job.parcel.name() + ": " + job.reason)
        .findFirst()
        .orElse(null);
  }

  /**
   * Decides what the rows do. Null if a guard holds them, or they cannot be merged; else the counts
   * that the commit will report.
   */
  public @Nullable RowCounts plan(Mode mode, boolean approved) {
    Batch.Load load = requireNonNull(reading).load;
    if (load == null) {
      return counts;
    }
    alive().stream()
        .map(job -> job.haul().rows())
        .filter(Objects::nonNull)
        .forEach(load.merge()::accept);
    RowCounts effects;
    try {
      effects = load.plan(mode, config.storage().copyOnWrite());
    } catch (UnfitException e) {
      drop(FileStatus.FAILED, String.valueOf(e.getMessage()));
      return null;
    }
    String excess = approved ? null : Guards.tripped(config, target.table(), effects);
    if (excess != null) {
      String reason = excess + ". To go ahead, run `landfall approve " + config.name() + "`";
      if (!loadsAny()) {
        jobs.add(new ParcelJob(jobs.size(), Parcel.standingFor(config, batch.loadedAt())));
      }
      drop(FileStatus.HELD, reason);
      return null;
    }
    for (ParcelJob job : alive()) {
      job.haul().addTo(effects, requireNonNull(job.done).filtered());
    }
    planned = true;
    counts = effects;
    return counts;
  }

  /**
   * Commits what was planned, if anything, and the fate of each parcel.
   *
   * @param own fields for the batch's notes
   * @param pending the names of parcels, of any batch, that are yet to load
   */
  public Outcome commit(ObjectNode own, Set<String> pending) {
    ManagedTable table = target.table();
    ParcelLedger ledger = new ParcelLedger(config, table.manifest(), batch);
    ledger.add(jobs, pending);
    String watermark = table.cursor().watermark();
    Batch.Load load = null;
    if (planned) {
      ParcelReading read = requireNonNull(reading);
      Object date = date();
      load = read.load;
      notes.arrangement = Shapes.arrangement(config);
      notes.untyped = read.shape.untyped();
      notes.dateOrders = read.shape.dateOrders();
      notes.exportDate = date == null ? notes.exportDate : ValueText.of(date);
      watermark = read.watermarks == null ? null : read.watermarks.greatest();
    }
    target.checkpoint().run();
    ObjectNode all = JsonUtil.parse(notes.toJson(), usual -> ((ObjectNode) usual).setAll(own));
    if (!batch.commit(load, all.toString(), watermark, counts)) {
      return new Outcome.Overtaken();
    }
    int loaded =
        (int) ledger.recorded.stream().filter(file -> file.status() == FileStatus.LOADED).count();
    return new Outcome.Committed(
        batch.id().id(), ledger.recorded, loaded, counts, ledger.notices, List.of(), List.of());
  }

  private List<ParcelJob> alive() {
    return jobs.stream().filter(ParcelJob::isAlive).toList();
  }

  @Override
  public void close() {
    if (reading != null) {
      reading.close();
    }
    batch.close();
  }
}
