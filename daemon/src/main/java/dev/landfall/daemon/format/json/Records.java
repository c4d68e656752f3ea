package dev.landfall.daemon.format.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.landfall.catalog.rows.RowBatch;
import dev.landfall.daemon.format.BadFileException;
import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.format.Limits;
import dev.landfall.daemon.format.grid.Arena;
import dev.landfall.daemon.format.grid.Grid;
import dev.landfall.daemon.format.grid.GridBatch;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Collects records in two steps: {@link #parse} notes where the values lie, and {@link #keep}
 * copies the record's bytes once its end is known.
 */
final class Records {
  private static final String LONE_SURROGATE =
      "a string holds half of a surrogate pair, which is no character; correct its \\u escape";

  /** A state to go back to. */
  record Mark(int rows, int bytes, int names) {}

  private final Grid grid = new Grid();
  private final Arena arena = new Arena();
  private final FieldNames names = new FieldNames();
  private final boolean passOverNulls;
  private int[] columnOfCell = new int[256];
  private long[] lastRecordOfColumn = new long[16];
  private long serial;
  private int namesBefore;
  private boolean isNull;
  private @Nullable String defect;

  Records(boolean passOverNulls) {
    this.passOverNulls = passOverNulls;
  }

  Grid grid() {
    return grid;
  }

  boolean isFull() {
    return grid.isFull() || arena.size() >= RowBatch.TARGET_BYTES;
  }

  void clear() {
    grid.clear();
    arena.truncate(0);
  }

  Mark mark() {
    return new Mark(grid.rows(), arena.size(), names.size());
  }

  void reset(Mark mark) {
    grid.truncate(mark.rows());
    arena.truncate(mark.bytes());
    names.truncate(mark.names());
  }

  /** Puts rows from this one on into the batch, as many as it takes. */
  void fill(GridBatch batch, int firstRow) {
    grid.setBuffer(arena.bytes());
    batch.begin(grid);
    int end = Math.min(grid.rows(), firstRow + GridBatch.rowsFor(names.size()));
    for (int row = firstRow; row < end; row++) {
      batch.choose(row);
    }
    batch.fillByCell(names.toList(), columnOfCell);
  }

  /** Reads the value whose first token, at {@code start}, is the current one; gives its length. */
  int parse(JsonParser parser, long start, long line) throws IOException {
    serial++;
    namesBefore = names.size();
    defect = null;
    JsonToken token = parser.currentToken();
    isNull = token == JsonToken.VALUE_NULL;
    if (token == JsonToken.START_OBJECT) {
      parseFields(parser, start, line);
    } else if (token == JsonToken.START_ARRAY) {
      skipNested(parser, 1, line);
    }
    if (token != JsonToken.START_OBJECT) {
      defect = "not a JSON object; each record must be one";
    }
    if (token == JsonToken.VALUE_STRING) {
      parser.finishToken();
      return (int) (parser.currentLocation().getByteOffset() - start);
    }
    return (int) (Parsers.tokenStart(parser) - start) + parser.getTextLength();
  }

  /** Adds the record just parsed, whose bytes these are. */
  void keep(byte[] bytes, int from, int to, long line) {
    if (isNull && passOverNulls) {
      return;
    }
    int start = arena.add(bytes, from, to);
    int end = arena.size();
    for (int cell = grid.firstCell(grid.rows()); cell < grid.cells() && defect == null; cell++) {
      place(cell, start, line);
    }
    if (defect != null) {
      reset(new Mark(grid.rows(), end, namesBefore));
    }
    grid.endRow(line, line, start, end, defect);
  }

  void keepBroken(byte[] bytes, int from, int to, long line, String reason) {
    int start = arena.add(bytes, from, to);
    grid.endRow(line, line, start, arena.size(), reason);
  }

  private void parseFields(JsonParser parser, long recordStart, long line) throws IOException {
    int column = -1;
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      column = names.columnOf(name, column + 1, line);
      byte kind = kindOf(parser.nextToken());
      int start = (int) (Parsers.tokenStart(parser) - recordStart);
      int end = start;
      if (kind == Cells.NESTED) {
        skipNested(parser, 2, line);
        end = (int) (Parsers.tokenStart(parser) - recordStart) + 1;
      } else if (kind == Cells.NUMBER || kind == Cells.BOOLEAN) {
        end += parser.getTextLength();
      }
      if (isRepeat(column)) {
        defect = repeated(name);
      } else {
        add(column, start, end, kind);
      }
    }
  }

  private boolean isRepeat(int column) {
    if (column >= lastRecordOfColumn.length) {
      lastRecordOfColumn = Arrays.copyOf(lastRecordOfColumn, 2 * column);
    }
    boolean repeat = lastRecordOfColumn[column] == serial;
    lastRecordOfColumn[column] = serial;
    return repeat;
  }

  private void add(int column, int start, int end, byte kind) {
    if (grid.cells() == columnOfCell.length) {
      columnOfCell = Arrays.copyOf(columnOfCell, 2 * grid.cells());
    }
    columnOfCell[grid.cells()] = column;
    grid.add(start, end, kind);
  }

  private void skipNested(JsonParser parser, int depth, long line) throws IOException {
    if (depth > Limits.NESTING) {
      throw new BadFileException(
          "line " + line + ": nested deeper than the limit of 100 levels; flatten the record");
    }
    Set<String> keys = new HashSet<>();
    for (JsonToken token = parser.nextToken(); !token.isStructEnd(); token = parser.nextToken()) {
      if (token.isStructStart()) {
        skipNested(parser, depth + 1, line);
      } else if (token == JsonToken.FIELD_NAME && !keys.add(parser.currentName())) {
        defect = repeated(parser.currentName());
      } else if (keys.size() > Limits.NESTED_KEYS) {
        throw new BadFileException(
            "line " + line + ": an object has more than the limit of 100,000 keys; split it");
      }
    }
  }

  /** Turns offsets in the record into offsets in the arena. */
  private void place(int cell, int recordStart, long line) {
    int start = recordStart + grid.start(cell);
    int end = recordStart + grid.end(cell);
    if (grid.kind(cell) == Cells.STRING) {
      placeString(cell, start + 1);
    } else {
      grid.set(cell, start, end);
      if (grid.kind(cell) == Cells.NESTED
          && JsonStrings.hasLoneSurrogate(arena.bytes(), start, end)) {
        defect = LONE_SURROGATE;
      }
    }
    if (grid.end(cell) - grid.start(cell) > Limits.FIELD_BYTES) {
      throw Limits.fieldTooLong(line);
    }
  }

  private void placeString(int cell, int start) {
    int special = JsonStrings.findSpecial(arena.bytes(), start);
    int end = JsonStrings.findEnd(arena.bytes(), special);
    grid.set(cell, start, end);
    if (special == end) {
      return;
    }
    if (JsonStrings.hasLoneSurrogate(arena.bytes(), special, end)) {
      defect = LONE_SURROGATE;
    } else {
      int target = arena.allocate(end - start);
      grid.set(cell, target, JsonStrings.unescape(arena.bytes(), start, end, target));
    }
  }

  private static String repeated(String key) {
    return "the key \"" + key + "\" comes twice in one object; keep one of its values";
  }

  private static byte kindOf(JsonToken token) {
    return switch (token) {
      case VALUE_STRING -> Cells.STRING;
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> Cells.NUMBER;
      case VALUE_TRUE, VALUE_FALSE -> Cells.BOOLEAN;
      case START_OBJECT, START_ARRAY -> Cells.NESTED;
      default -> Cells.NULL;
    };
  }
}
