package dev.landfall.catalog.merge;

import dev.landfall.catalog.index.DamagedIndexException;
import dev.landfall.catalog.manifest.Tombstones;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.catalog.scan.StoredFile;
import dev.landfall.catalog.work.Workshop;
import dev.landfall.catalog.write.Partitioner;
import dev.landfall.catalog.write.Rewriter;
import dev.landfall.catalog.write.TableWriter;
import dev.landfall.catalog.write.WriteListener;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A merge on this machine's threads, which finds keys through the index. */
public final class LocalMerge implements Merge {
  private static final Logger LOG = LoggerFactory.getLogger(LocalMerge.class);

  private final Stage stage;
  private final Staging staging;
  private final Stored stored;
  private final Target target;
  private Tombstones.Pending tombstones;
  private RowCounts counts = new RowCounts();
  private UnaryOperator<RowBatch> choose;
  private List<Rewriter.Part> leaving = List.of();

  /** For so many files. */
  public LocalMerge(Workshop workshop, Target target, int files, Stored stored) {
    this.stored = stored;
    this.target = target;
    stage = new Stage(workshop, target.table(), target.layout(), files);
    staging = new Staging(stage.layout, target.names(), target.loadedAt(), stage::add);
    tombstones = stored.tombstones().gather(target.batch(), target.loadedAt());
    choose = stage.accepted;
  }

  public Staging staging() {
    return staging;
  }

  @Override
  public void accept(Receipt receipt) {
    stage.accept(receipt);
  }

  @Override
  public RowCounts plan(Mode mode) {
    if (mode instanceof Keyed keyed) {
      return resolve(keyed);
    }
    Eviction eviction = mode instanceof Eviction given ? given : replacedPartitions();
    leaving =
        stage
            .workshop
            .workers()
            .map(
                eviction.candidates(stage.table),
                file -> new Rewriter.Part(file, eviction.leaving(stage.table, file, stored.live())))
            .stream()
            .filter(part -> !part.dropped().isEmpty())
            .toList();
    return RowCounts.of(
        stage.size(),
        leaving.stream().mapToLong(part -> part.dropped().getLongCardinality()).sum());
  }

  @Override
  public Set<Lineages.Origin> displaced() {
    return new FindOrigins(stage.table).of(leaving);
  }

  private Eviction replacedPartitions() {
    Set<List<@Nullable Object>> partitions = ConcurrentHashMap.newKeySet();
    stage.rows.forEach(
        staged ->
            partitions.addAll(
                new Partitioner(stage.table.spec(), stage.layout.fields)
                    .split(stage.accepted.apply(staged))
                    .keySet()));
    return new ReplacePartitions.Of(partitions);
  }

  private RowCounts resolve(Keyed mode) {
    List<StoredFile> files = Lookup.files(stage.table);
    try {
      Lookup lookup = new IndexLookup(stage, stored, files);
      KeyMoves.settle(target, stored, known -> round(mode, lookup, files, known));
      return counts;
    } catch (DamagedIndexException e) {
      LOG.warn(
          "{}: the key index in the state folder is damaged, and is built again",
          stage.table.name());
      stored.indexes().clear();
      throw e;
    }
  }

  private KeyMoves round(Keyed mode, Lookup lookup, List<StoredFile> files, KeyMoves known) {
    tombstones.close();
    tombstones = stored.tombstones().gather(target.batch(), target.loadedAt());
    Resolution resolution = new Resolution(mode, stage, lookup, tombstones.collector());
    KeyMoves found = resolution.run(known, 0, 1);
    choose = resolution.survivors::choose;
    leaving = resolution.removed.in(files::get);
    counts = resolution.counts;
    return found;
  }

  @Override
  public Changes write(boolean copyOnWrite, Map<String, String> sideTables) {
    if (!stage.layout.keyed()) {
      return write(copyOnWrite, WriteListener.NONE);
    }
    Changes changes;
    try (Indexes.Feed feed = stored.indexes().feedRows(stage.table, stage.layout)) {
      changes = write(copyOnWrite, feed);
      feed.publish();
    }
    try (Indexes.Feed feed = stored.indexes().feedTombstones(stage.table, stage.layout)) {
      tombstones.write(stored.cursor(), sideTables, feed);
      feed.publish();
    }
    return changes;
  }

  private Changes write(boolean copyOnWrite, WriteListener listener) {
    List<DataFile> added =
        new TableWriter(stage.workshop, stage.table, listener).write(stage.rows, choose);
    return Changes.of(
        added,
        List.of(
            new Removal(stage.table, copyOnWrite)
                .here(stage.workshop, stored.live(), leaving, listener)));
  }

  @Override
  public void close() {
    stage.close();
    tombstones.close();
  }
}
