package dev.landfall.daemon.load;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.landfall.catalog.manifest.FileStatus;
import dev.landfall.catalog.merge.Lineages;
import dev.landfall.catalog.merge.Mode;
import dev.landfall.catalog.merge.Restatement;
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
import java.util.stream.Stream;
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
  private Set<String> vanished = Set.of();

  public Inflow(Target target, List<Parcel> parcels) {
    this.target = target;
    config = target.config();
    batch = target.table().newBatch();
    notes = Notes.of(target.table().manifest().notes());
    parcels.forEach(parcel -> jobs.add(new ParcelJob(jobs.size(), parcel)));
  }

  /** The columns that the table has. */
  public static Shape committed(Target target) {
    return Shapes.committed(
        target.config(), target.table(), Notes.of(target.table().manifest().notes()));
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

  /** The columns that the rows are staged in. */
  public Shape shape() {
    return requireNonNull(reading).shape;
  }

  /** The role of each staged file; the last is that of {@link #stage}. */
  public List<Restatement.Role> roles() {
    return Stream.concat(
            jobs.stream().map(job -> job.parcel.role()), Stream.of(Restatement.Role.DOUBTED))
        .toList();
  }

  /** Stages the rows that {@code feed} gives in those columns, after all parcels. Called once. */
  public void stage(Operation operation, long time, Consumer<Consumer<RowBatch>> feed) {
    ParcelReading read = requireNonNull(reading);
    if (read.load == null) {
      return;
    }
    Staging.Input input = read.merge().staging().input(jobs.size(), 0, "", time);
    feed.accept(
        keys -> {
          List<Column> columns = new ArrayList<>(keys.columns());
          Lineages.COLUMNS.stream()
              .limit(read.keepsLineage ? 2 : 0)
              .forEach(column -> columns.add(Column.repeating(column.type(), null, keys.size())));
          columns.add(ParcelJob.times(batch.loadedAt(), keys.size()));
          Operation[] operations = new Operation[keys.size()];
          Arrays.fill(operations, operation);
          input.add(RowBatch.of(columns), new long[keys.size()], operations);
        });
    read.merge().accept(input.receipt());
  }

  /** Whether any parcel is still to load. */
  public boolean loadsAny() {
    return !alive().isEmpty();
  }

  /** Keeps every parcel out that was still to load. */
  public void drop(FileStatus status, String reason) {
    alive().forEach(job -> job.drop(status, reason));
  }

  /** The same; if there is none, the reason goes on record under the upstream's name. */
  public void refuse(FileStatus status, String reason) {
    if (!loadsAny()) {
      jobs.add(new ParcelJob(jobs.size(), Parcel.standingFor(config, batch.loadedAt())));
    }
    drop(status, reason);
  }

  /** Adds to the summary of the snapshot. */
  public void describe(String key, String value) {
    batch.describe(key, value);
  }

  /** Has these files recorded as removed, which voids their rejects. */
  public void forget(Set<String> names) {
    vanished = names;
  }

  /** The parcels that are to be tried again. */
  public List<Parcel> blocked() {
    return jobs.stream()
        .filter(job -> job.arrives() && !job.isAlive() && job.status != FileStatus.SKIPPED)
        .map(job -> job.parcel)
        .toList();
  }

  /** What is wrong with the first parcel of this role that was dropped; null if none was. */
  public @Nullable String failure(Restatement.Role role) {
    return jobs.stream()
        .filter(job -> job.parcel.role() == role && !job.isAlive())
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
    reading.alive().stream()
        .map(job -> job.haul().rows())
        .filter(Objects::nonNull)
        .forEach(load.merge()::accept);
    RowCounts effects;
    try {
      effects = load.plan(mode, config.storage().copyOnWrite());
    } catch (UnfitException e) {
      refuse(FileStatus.FAILED, String.valueOf(e.getMessage()));
      return null;
    }
    String excess = approved ? null : Guards.tripped(config, target.table(), effects);
    if (excess != null) {
      String reason = excess + ". To go ahead, run `landfall approve " + config.name() + "`";
      refuse(FileStatus.HELD, reason);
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
    ledger.add(jobs.stream().filter(ParcelJob::arrives).toList(), pending);
    vanished.forEach(ledger::addVanished);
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
    return jobs.stream().filter(job -> job.arrives() && job.isAlive()).toList();
  }

  @Override
  public void close() {
    if (reading != null) {
      reading.close();
    }
    batch.close();
  }
}
