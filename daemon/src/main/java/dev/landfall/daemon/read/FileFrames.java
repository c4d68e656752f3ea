package dev.landfall.daemon.read;

import dev.landfall.daemon.cdc.Debezium;
import dev.landfall.daemon.cdc.Event;
import dev.landfall.daemon.config.MergeConfig;
import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.format.Limits;
import dev.landfall.daemon.format.RawBatch;
import dev.landfall.daemon.format.RawReader;
import dev.landfall.daemon.typing.Node;
import dev.landfall.daemon.typing.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** A file's records as frames: out of their envelopes, named, and with the path's columns. */
final class FileFrames implements Frames {
  private final RawReader reader;
  private final Header header;
  private final PathColumns path;
  private final NullSpellings nulls;
  private final @Nullable Debezium debezium;
  private final List<String> notices = new ArrayList<>();

  /** As the first rows show it. */
  private @Nullable Boolean quotesAreText;

  FileFrames(TableConfig config, RawReader reader, Map<String, String> pathColumns) {
    this.reader = reader;
    header = new Header(config.rename());
    path = new PathColumns(pathColumns, header, notices::add);
    nulls = new NullSpellings(config.format().nulls(), false);
    debezium =
        config.merge().cdc() == MergeConfig.Cdc.DEBEZIUM
            ? new Debezium(config.merge().sequenceBy())
            : null;
  }

  @Override
  public @Nullable Frame next() {
    RawBatch batch = reader.next();
    if (batch == null) {
      return null;
    }
    Frame frame = debezium == null ? records(batch) : events(batch, debezium);
    RawReader.Facts facts = reader.facts();
    frame.delimiter = facts.delimiter();
    if (facts.delimiter() != null) {
      if (quotesAreText == null && frame.size > 0) {
        quotesAreText = hasBareField(frame);
      }
      frame.quotesAreText = Boolean.TRUE.equals(quotesAreText);
    } else if (facts.tabular()) {
      frame.columns.replaceAll(column -> asTyped(column, frame.size));
    }
    path.addTo(frame);
    frame.columns.replaceAll(column -> nulls.apply(column, frame));
    return frame;
  }

  private static boolean hasBareField(Frame frame) {
    for (Values column : frame.columns) {
      for (int row = 0; column instanceof Values.Text text && row < frame.size; row++) {
        if (text.cells().kind(row) == Cells.TEXT
            && !text.cells().isQuoted(row)
            && frame.fault(row) == null) {
          return true;
        }
      }
    }
    return false;
  }

  /** What a person typed into a sheet may spell any type, like a field of delimited text. */
  private static Values asTyped(Values column, int size) {
    if (!(column instanceof Values.Text text)) {
      return column;
    }
    Cells cells = text.cells().copy(size);
    for (int row = 0; row < size; row++) {
      if (cells.kind(row) == Cells.STRING && !cells.isQuoted(row)) {
        cells.setKind(row, Cells.TEXT);
      }
    }
    return new Values.Text(cells);
  }

  private Frame records(RawBatch batch) {
    Frame frame = new Frame(batch.size(), batch::line, batch::raw);
    for (int row = 0; row < frame.size; row++) {
      String defect = batch.defect(row);
      if (defect != null) {
        frame.reject(
            row,
            new Frame.Fault(
                null, defect, batch.passedOver(row) ? Frame.Flaw.NOT_DATA : Frame.Flaw.RECORD));
      }
    }
    List<Values> columns = new ArrayList<>();
    for (int i = 0; i < batch.names().size(); i++) {
      columns.add(Values.of(batch.column(i)));
    }
    if (reader.facts().tabular()) {
      header.addTabular(frame, batch.names(), columns);
    } else {
      header.addRecords(frame, batch.names(), columns);
    }
    return frame;
  }

  private Frame events(RawBatch batch, Debezium feed) {
    List<Event> events = feed.events(batch);
    int size = events.size();
    Frame frame =
        new Frame(
            size,
            row -> batch.line(events.get(row).row()),
            row -> batch.raw(events.get(row).row()));
    Map<String, List<Node>> fields = new LinkedHashMap<>();
    Map<String, Type> types = new HashMap<>();
    for (int row = 0; row < size; row++) {
      Event event = events.get(row);
      frame.operations[row] = event.operation();
      if (event.defect() != null) {
        frame.reject(row, new Frame.Fault(null, event.defect(), Frame.Flaw.RECORD));
      }
      types.putAll(event.types());
      for (int i = 0; i < event.fields().names().size(); i++) {
        fields
            .computeIfAbsent(event.fields().names().get(i), name -> absent(size, fields.size()))
            .set(row, event.fields().values().get(i));
      }
    }
    // The envelope's columns follow the row's, even if a truncate or a delete came first.
    feed.envelopeColumns().stream()
        .filter(fields::containsKey)
        .forEach(name -> fields.put(name, fields.remove(name)));
    List<Values> columns = new ArrayList<>();
    fields.forEach((name, nodes) -> columns.add(new Values.Nodes(nodes, types.get(name))));
    header.addRecords(frame, List.copyOf(fields.keySet()), columns);
    return frame;
  }

  private static List<Node> absent(int size, int columnsSoFar) {
    if (columnsSoFar >= Limits.COLUMNS) {
      throw new BadFileException("its events have more than " + Limits.COLUMNS + " columns");
    }
    return new ArrayList<>(Collections.nCopies(size, Node.Blank.ABSENT));
  }

  @Override
  public RawReader.Facts facts() {
    RawReader.Facts facts = reader.facts();
    return Frames.with(
        facts,
        facts.tabular() && debezium == null,
        Stream.concat(header.notices().stream(), notices.stream()).toList());
  }

  @Override
  public void close() {
    reader.close();
  }
}
