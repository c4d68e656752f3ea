package dev.landfall.daemon.format.table;

import dev.landfall.daemon.config.FormatConfig;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.format.NotDataException;
import dev.landfall.daemon.format.RawBatch;
import dev.landfall.daemon.format.RawReader;
import dev.landfall.daemon.format.ReadHints;
import dev.landfall.daemon.format.grid.Grid;
import dev.landfall.daemon.format.grid.GridBatch;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the table that lies in some rows. */
public final class TableReader implements RawReader {
  private static final String TOTALS = "a total of other rows";

  private final RowSource source;
  private final Layout layout;
  private final RepeatedHeader repeatedHeader;
  private final Totals totals;
  private final boolean padded;
  private final boolean loneTextColumn;
  private final List<String> notices;
  private final GridBatch batch = new GridBatch();
  private @Nullable Grid grid;
  private int nextRow;
  private boolean gaveBatch;
  private boolean lastRowIncomplete;
  private long repeats;

  private TableReader(RowSource source, Grid first, ReadHints hints) {
    Heading heading = Heading.of(first, hints, source.sparse());
    this.source = source;
    this.grid = first;
    this.nextRow = heading.firstDataRow();
    this.notices = new ArrayList<>(heading.notices());
    this.layout = new Layout(heading.names(), source.sparse() && !heading.header().isEmpty());
    if (layout.namedWidth() == 0) {
      throw new BadFileException("the header has no names; set format.names or format.skip-rows");
    }
    this.repeatedHeader = new RepeatedHeader(heading.header());
    this.totals = new Totals(layout.namedWidth(), nextRow);
    this.padded = source.sparse() || hints.format().padShortRows();
    this.loneTextColumn =
        layout.namedWidth() == 1 && ColumnLook.of(first, nextRow, 0).values() == 0;
  }

  /** Finds the header. If that fails, the source stays the caller's to close. */
  public static RawReader open(RowSource rows, ReadHints hints) {
    FormatConfig format = hints.format();
    RowSource source =
        format.skipFooter() > 0 ? new WithoutFooter(rows, format.skipFooter()) : rows;
    Grid first = source.next();
    if (first == null) {
      boolean skips =
          format.skipFooter() > 0 || (format.skipRows() != null && format.skipRows() > 0);
      throw new NotDataException(
          skips ? "empty, once format.skip-rows and format.skip-footer are applied" : "empty");
    }
    return new TableReader(source, first, hints);
  }

  @Override
  public @Nullable RawBatch next() {
    while (grid != null) {
      if (nextRow == grid.rows()) {
        advance(grid);
      } else if (chooseRows(grid)) {
        return finishBatch();
      }
    }
    if (gaveBatch) {
      return null;
    }
    batch.begin(new Grid());
    return finishBatch();
  }

  private void advance(Grid done) {
    if (!source.exhausted()) {
      totals.leave(done);
    }
    grid = source.next();
    nextRow = 0;
  }

  private boolean chooseRows(Grid rows) {
    batch.begin(rows);
    int widest = layout.positions().length;
    int most = GridBatch.rowsFor(widest);
    for (; nextRow < rows.rows(); nextRow++) {
      if (rows.width(nextRow) > widest) {
        widest = rows.width(nextRow);
        most = GridBatch.rowsFor(widest);
      }
      if (batch.size() >= most) {
        break;
      }
      choose(rows, nextRow);
    }
    return batch.size() > 0;
  }

  private void choose(Grid rows, int row) {
    boolean isShort = layout.isShort(rows, row);
    lastRowIncomplete = isShort || rows.defect(row) != null;
    if (repeatedHeader.matches(rows, row)) {
      if (!loneTextColumn) {
        repeats++;
        return;
      }
      rows.setDefect(row, "the same as the header, so it may be a repeat of it and not a value");
    } else if (totals.isTotals(rows, row)) {
      rows.setDefect(row, TOTALS);
      lastRowIncomplete = false;
      batch.passOver(row);
      return;
    } else if (rows.defect(row) == null) {
      if ((isShort && !padded) || layout.isLong(rows, row)) {
        rows.setDefect(row, ragged(rows.width(row), isShort));
      } else {
        layout.admit(rows, row);
        noteFootnote(rows, row);
      }
    }
    batch.choose(row);
  }

  private void noteFootnote(Grid rows, int row) {
    if (row + 1 == rows.rows()
        && row > 0
        && source.exhausted()
        && layout.namedWidth() > 1
        && Look.filled(rows, row) == 1
        && Look.filled(rows, row - 1) > 1
        && Look.of(rows, row, 0) == Look.TEXT
        && rows.text(rows.firstCell(row)).contains(" ")) {
      notices.add(
          "line "
              + rows.line(row)
              + " looks like a note below the table, and was read as data; set format.skip-footer to leave it out");
    }
  }

  private String ragged(int width, boolean isShort) {
    return "wrong number of fields: "
        + width
        + " where "
        + layout.namedWidth()
        + " are expected; "
        + (isShort
            ? "set format.short-rows: pad if the last ones may be left out"
            : "quote values that hold the delimiter, or check format.delimiter and format.skip-rows");
  }

  private RawBatch finishBatch() {
    layout.update();
    batch.fillByPosition(layout.names(), layout.positions(), Cells.NULL);
    gaveBatch = true;
    return batch;
  }

  @Override
  public Facts facts() {
    Facts facts = source.facts();
    List<String> all = new ArrayList<>(notices);
    if (repeats > 0) {
      all.add(
          "passed over " + repeats + (repeats == 1 ? " repeat" : " repeats") + " of the header");
    }
    return facts.with(true, all).withEnd(facts.appendable(), facts.cutOff() && lastRowIncomplete);
  }

  @Override
  public void close() {
    source.close();
  }
}
