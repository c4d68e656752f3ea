package dev.landfall.catalog.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.landfall.catalog.history.RowHasher;
import dev.landfall.catalog.index.Entries;
import dev.landfall.catalog.index.SortBuffer;
import dev.landfall.catalog.index.Sorter;
import dev.landfall.catalog.manifest.FileRecord;
import dev.landfall.catalog.manifest.Manifest;
import dev.landfall.catalog.merge.OwnColumns;
import dev.landfall.catalog.rows.Bytes;
import dev.landfall.catalog.rows.LongColumn;
import dev.landfall.catalog.rows.RowBatch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/** Holds the rows against the manifest. Rows that name no file are another engine's, and pass. */
final class LineageAudit {
  private static final int[] FILE_AND_LINE = {0, 1};
  private static final Pattern TABULAR =
      Pattern.compile("(?i)\\.([ctp]sv|parquet|avro|orc|xlsx)(\\.(gz|zst|bz2|xz))?$");

  /** The rank of a row that must have its line to itself. */
  private static final long ALONE = Long.MIN_VALUE;

  private final Audit audit;
  private final boolean oneRowALine;
  private final Manifest manifest;
  private final long lastLoad;

  /** For each path, when the files that {@code after-load} took away from it were loaded. */
  private final Map<String, TreeSet<Long>> predecessors = new HashMap<>();

  private final Tally unloaded;
  private final Tally doubled;
  private long firstRank;
  private boolean reported;

  LineageAudit(Audit audit, boolean oneRowALine) {
    this.audit = audit;
    this.oneRowALine = oneRowALine;
    manifest = audit.table().manifest();
    lastLoad = audit.table().cursor().loadedAt();
    for (FileRecord file : manifest.predecessors()) {
      predecessors
          .computeIfAbsent(file.path(), path -> new TreeSet<>())
          .add(requireNonNull(file.applied()).since());
    }
    unloaded =
        new Tally(
            "unloaded-file",
            "rows of files or batches that the manifest does not hold as loaded",
            "A load of such a file would double them. Delete them with the engine that wrote them, or "
                + audit.reloadAll()
                + ".");
    doubled =
        new Tally(
            "doubled-line",
            "lines of files that have more than one row",
            "Unless an earlier transform or on-change: append explains them, load those files again with `landfall reload "
                + audit.table().name()
                + " FILE`.");
  }

  List<Finding> run() {
    Schema columns =
        audit.columns(
            List.of(OwnColumns.SOURCE_FILE, OwnColumns.SOURCE_LINE, OwnColumns.LOADED_AT));
    if (columns == null) {
      return List.of();
    }
    try (Sorter sorter = new Sorter(audit.table().workshop())) {
      audit.scan(columns, rows -> sorter.add(buffer -> add(rows, buffer)));
      Audit.walk(sorter, this::findDouble);
    }
    return Tally.findings(unloaded, doubled);
  }

  private void findDouble(Entries entry, long earlier) {
    if (earlier == 0) {
      firstRank = entry.rank();
      reported = false;
    } else if (!reported && (entry.rank() == ALONE || entry.rank() != firstRank)) {
      doubled.add(() -> new String(entry.extra(), UTF_8) + " line " + entry.digest());
      reported = true;
    }
  }

  /** A JSON document may have all its records on one line; they then share their load's time. */
  private boolean mayShareLines(String path) {
    FileRecord file = manifest.file(path);
    boolean byLines = file != null && file.applied() != null && file.applied().lines() > 0;
    return (!byLines || predecessors.containsKey(path)) && !TABULAR.matcher(path).find();
  }

  private void add(RowBatch rows, SortBuffer buffer) {
    RowHasher hasher = new RowHasher();
    Bytes nothing = new Bytes(0);
    Bytes name = new Bytes(64);
    Map<String, Boolean> shares = new HashMap<>();
    LongColumn lines = (LongColumn) rows.column(1);
    LongColumn loads = (LongColumn) rows.column(2);
    for (int row = 0; row < rows.size(); row++) {
      if (!(rows.column(0).get(row) instanceof String path)) {
        continue;
      }
      Long since = loads.isNull(row) ? null : firstLoad(path, loads.getLong(row));
      if (since == null) {
        unloaded.add(() -> path);
      } else if (oneRowALine && !lines.isNull(row)) {
        long rank = shares.computeIfAbsent(path, this::mayShareLines) ? loads.getLong(row) : ALONE;
        name.clear();
        name.add(path.getBytes(UTF_8));
        hasher.hashKey(rows, FILE_AND_LINE, row);
        // Files that have had the same path in turn each have lines of their own.
        buffer.add(hasher.high(), hasher.low() + since, rank, lines.getLong(row), nothing, name);
      }
    }
  }

  /** When the file that gave a row was first loaded; null if the manifest knows no such file. */
  private @Nullable Long firstLoad(String path, long loadedAt) {
    if (loadedAt > lastLoad) {
      return null;
    }
    FileRecord file = manifest.file(path);
    if (file != null && file.applied() != null && file.applied().since() <= loadedAt) {
      return file.applied().since();
    }
    TreeSet<Long> earlier = predecessors.get(path);
    return earlier == null ? null : earlier.floor(loadedAt);
  }
}
