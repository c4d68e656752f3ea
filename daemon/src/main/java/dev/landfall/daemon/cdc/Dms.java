package dev.landfall.daemon.cdc;

import dev.landfall.catalog.merge.LogPosition;
import dev.landfall.daemon.config.FormatConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.format.RawBatch;
import dev.landfall.daemon.format.RawReader;
import dev.landfall.daemon.format.ReadHints;
import dev.landfall.daemon.typing.NameRules;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The layout of one file that AWS Database Migration Service has written. */
public final class Dms {
  static final String OP = "Op";

  private final TableConfig config;
  private final FormatConfig format;
  private final boolean fullLoad;
  private final boolean lenient;
  private final Function<ReadHints, RawReader> records;
  private final Path scratch;
  private @Nullable String delimiter;

  private Dms(
      TableConfig config,
      FeedState state,
      String path,
      Function<ReadHints, RawReader> records,
      Path scratch) {
    this.config = config;
    this.records = records;
    this.scratch = scratch;
    format = config.format();
    fullLoad = isFullLoad(path);
    lenient = state.lenient();
    delimiter = format.delimiter();
  }

  /** Whether the file is part of a full load, or of a segment of one, rather than of changes. */
  public static boolean isFullLoad(String path) {
    String name = nameOf(path);
    return name.startsWith("LOAD")
        || name.contains("_LOAD0")
        || (name.startsWith("SEGMENT") && name.contains("_LOAD"));
  }

  /** What orders change files: their date folders may have the day first. */
  public static String nameOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  /** A full load comes before every change, whenever its rows were transferred. */
  public static LogPosition position(String path, long line, LogPosition.Kind kind) {
    return isFullLoad(path)
        ? LogPosition.of(LogPosition.Kind.READ, BigInteger.ZERO, "")
        : LogPosition.of(
            kind,
            BigInteger.ZERO,
            LogPositions.sortable(nameOf(path).replace('\n', ' ') + " " + line));
  }

  /** The prefix of the columns that hold a row's values before an update. */
  public static String beforePrefix(TableConfig config) {
    return Objects.requireNonNullElse(config.merge().feed().beforePrefix(), "BI_");
  }

  /** How to read the file. To tell, it may be read once more. */
  public static ReadHints hints(
      TableConfig config,
      FeedState state,
      String path,
      Function<ReadHints, RawReader> records,
      Path scratch) {
    return new Dms(config, state, path, records, scratch).choose();
  }

  private ReadHints choose() {
    List<String> names = format.names();
    List<String> first = firstRow();
    if (first.size() == 1 && delimiter == null && (names.size() != 1 || !fullLoad)) {
      delimiter = otherDelimiter();
      first = firstRow();
    }
    if (names.isEmpty() || first.isEmpty()) {
      return hints(format.header(), names);
    }
    boolean namesOp = first.get(0).equals(OP);
    boolean header =
        format.header() != null
            ? format.header()
            : namesOp || isHeader(first, names) || isUnlikeTheRest(first);
    boolean leadsWithOp = !fullLoad || (header ? namesOp : leadsWithOp(first));
    List<String> own =
        names.stream()
            .filter(
                name ->
                    !name.regionMatches(
                        true, 0, beforePrefix(config), 0, beforePrefix(config).length()))
            .toList();
    List<String> present =
        fullLoad && own.size() == first.size() - (leadsWithOp ? 1 : 0) ? own : names;
    return hints(
        header, leadsWithOp ? Stream.concat(Stream.of(OP), present.stream()).toList() : present);
  }

  /** Whether most of the row spells the names, as no row of values does. */
  private static boolean isHeader(List<String> row, List<String> names) {
    return 2 * row.stream().filter(cell -> NameRules.find(names, cell) >= 0).count() > row.size();
  }

  /**
   * Whether the row heads columns of values although it does not spell the names. It may as well be
   * a row, so only a table that has always taken it for a header goes on doing so.
   */
  private boolean isUnlikeTheRest(List<String> first) {
    if (!fullLoad || first.get(0).equals("I") || format.skipRows() != null) {
      return false;
    }
    try (RawReader reader = records.apply(hints(null, format.names()))) {
      RawBatch batch = reader.next();
      if (batch == null || batch.size() == 0 || batch.line(0) == 1) {
        return false;
      }
    }
    if (!lenient) {
      throw new BadFileException(
          "its first line may be a header or a row; set `format.header` as the task's AddColumnName is");
    }
    return true;
  }

  /** A full load has {@code Op} only if the task was told to write it, and then it is always I. */
  private boolean leadsWithOp(List<String> first) {
    Boolean told = config.merge().feed().opInLoad();
    if (told != null || first.size() < 2 || !first.get(0).equals("I")) {
      return Boolean.TRUE.equals(told);
    }
    try (RawReader reader = records.apply(hints(false, List.of(OP)))) {
      for (RawBatch batch = reader.next(); batch != null; batch = reader.next()) {
        for (int row = 0; row < batch.size(); row++) {
          if (!(batch.column(0) instanceof Cells cells) || !cells.text(row).equals("I")) {
            return false;
          }
        }
      }
    }
    return true;
  }

  /** Empty for Parquet. */
  private List<String> firstRow() {
    List<String> first = new ArrayList<>();
    ReadHints hints =
        new ReadHints(
            format.withLayout(delimiter, false, List.of(OP)),
            null,
            row -> {
              if (first.isEmpty()) {
                first.addAll(row);
              }
              return List.of(OP);
            },
            false,
            scratch);
    records.apply(hints.asVerbatim()).close();
    return first;
  }

  /** For a file without commas, whose task has a {@code CsvDelimiter} of its own. */
  private @Nullable String otherDelimiter() {
    try (RawReader reader =
        records.apply(
            new ReadHints(
                format.withLayout(null, false, List.of(OP)), null, null, false, scratch))) {
      return reader.facts().delimiter();
    } catch (BadFileException e) {
      return null;
    }
  }

  private ReadHints hints(@Nullable Boolean header, List<String> names) {
    return new ReadHints(format.withLayout(delimiter, header, names), null, null, false, scratch)
        .asVerbatim();
  }
}
