package dev.landfall.daemon.inspect;

import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.fetch.LandedFile;
import dev.landfall.daemon.files.FileOrder;
import dev.landfall.daemon.files.PathRules;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.Content;
import dev.landfall.daemon.format.NotDataException;
import dev.landfall.daemon.read.ObservedTypes;
import dev.landfall.daemon.read.ReadResult;
import dev.landfall.daemon.read.ReadSchema;
import dev.landfall.daemon.read.Reject;
import dev.landfall.daemon.read.RowReader;
import dev.landfall.daemon.read.RowSink;
import dev.landfall.daemon.read.TypedRows;
import dev.landfall.daemon.source.FileChangedException;
import dev.landfall.daemon.source.Source;
import dev.landfall.daemon.source.SourceFile;
import dev.landfall.daemon.source.UnreadableFileException;
import dev.landfall.daemon.source.open.Sources;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** The columns and first rows of a source's first files, read just as a load would read them. */
public final class Sample {
  private static final int MOST_FILES = 5;
  private static final int MOST_ROWS_OF_A_FILE = 20_000;

  /**
   * What the sample shows of one column.
   *
   * @param unique no file has a null or a value twice in it
   */
  public record Finding(String name, Type type, boolean unique) {}

  private final List<String> problems = new ArrayList<>();
  private final Set<String> repeating = new HashSet<>();
  private ReadSchema shape = ReadSchema.EMPTY;
  private int files;
  private long rows;

  private Sample() {}

  public static Sample of(TableConfig table, Path scratch) {
    Sample sample = new Sample();
    PathRules rules = new PathRules(table.source());
    List<SourceFile> files =
        SourceOverview.files(table).stream()
            .filter(file -> file.refusal() == null)
            .sorted(Comparator.comparing(SourceFile::path, FileOrder::compareNames))
            .toList();
    try (Source source = Sources.open(table.source());
        RowReader reader = new RowReader(table, scratch)) {
      for (int i = 0; i < files.size() && sample.files + sample.problems.size() < MOST_FILES; i++) {
        SourceFile file = files.get(i);
        sample.read(reader, new LandedFile(source, file, file.path()), rules.columns(file.path()));
      }
    }
    return sample;
  }

  public int files() {
    return files;
  }

  public long rows() {
    return rows;
  }

  /** Why some files could not be read. */
  public List<String> problems() {
    return problems;
  }

  public List<Finding> columns() {
    return shape.fields().stream()
        .map(
            field ->
                new Finding(
                    field.name(), field.type(), rows > 1 && !repeating.contains(field.name())))
        .toList();
  }

  private void read(RowReader reader, Content file, Map<String, String> pathColumns) {
    ReadSchema grown = shape;
    ObservedTypes evidence = null;
    try {
      for (int tries = 0; tries < 6; tries++) {
        Head head = new Head(grown);
        if (head.readFrom(reader, file, pathColumns, evidence)
            instanceof ReadResult.Outgrown outgrown) {
          evidence = outgrown.evidence();
          grown = reader.grow(grown, evidence, path -> true);
        } else {
          if (rows > 0) {
            // The earlier rows are null in the columns that this file brings.
            grown.names().stream()
                .filter(name -> !shape.names().contains(name))
                .forEach(repeating::add);
          }
          shape = grown;
          repeating.addAll(head.repeats);
          rows += head.taken;
          files++;
          return;
        }
      }
    } catch (NotDataException e) {
      return;
    } catch (BadFileException | UnreadableFileException | FileChangedException e) {
      problems.add(file.path() + ": " + e.getMessage());
    }
  }

  /** Ends a reading early. */
  private static final class Enough extends RuntimeException {}

  /** The first rows of one file. */
  private static final class Head implements RowSink {
    final Set<String> repeats = new HashSet<>();
    int taken;
    private final ReadSchema shape;
    private final Map<String, Set<Object>> values = new HashMap<>();

    Head(ReadSchema shape) {
      this.shape = shape;
    }

    @Nullable ReadResult readFrom(
        RowReader reader,
        Content file,
        Map<String, String> pathColumns,
        @Nullable ObservedTypes evidence) {
      try {
        return reader.read(file, pathColumns, shape, evidence, 0, this);
      } catch (Enough e) {
        return null;
      }
    }

    @Override
    public void accept(TypedRows typed) {
      RowBatch batch = typed.values();
      for (int i = 0; i < shape.fields().size(); i++) {
        String name = shape.fields().get(i).name();
        Set<Object> seen = values.computeIfAbsent(name, unused -> new HashSet<>());
        for (int row = 0; row < batch.size() && !repeats.contains(name); row++) {
          Object value = batch.column(i).get(row);
          if (value == null
              || !seen.add(
                  value.hashCode()
                      + ":"
                      + value.toString().substring(0, Math.min(40, value.toString().length())))) {
            repeats.add(name);
          }
        }
      }
      taken += batch.size();
      if (taken >= MOST_ROWS_OF_A_FILE) {
        throw new Enough();
      }
    }

    @Override
    public void reject(Reject reject) {}

    @Override
    public void restart() {
      repeats.clear();
      values.clear();
      taken = 0;
    }
  }
}
