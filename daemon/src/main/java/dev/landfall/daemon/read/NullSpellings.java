package dev.landfall.daemon.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.typing.Node;
import dev.landfall.daemon.typing.Values;
import java.util.Arrays;
import java.util.List;

/** The setting {@code nulls}: text that is null in every column, string columns included. */
final class NullSpellings {
  private final List<String> spellings;
  private final byte[][] encoded;

  NullSpellings(List<String> spellings) {
    this.spellings = spellings;
    encoded = spellings.stream().map(spelling -> spelling.getBytes(UTF_8)).toArray(byte[][]::new);
  }

  Values apply(Values column, int size) {
    if (spellings.isEmpty()) {
      return column;
    }
    if (column instanceof Values.Text text) {
      return new Values.Text(apply(text.cells(), size));
    }
    if (column instanceof Values.Nodes nodes) {
      return new Values.Nodes(
          nodes.nodes().stream()
              .map(
                  node ->
                      node instanceof Node.Scalar scalar && spellings.contains(scalar.text())
                          ? Node.Blank.NULL
                          : node)
              .toList(),
          nodes.type());
    }
    return column;
  }

  private Cells apply(Cells cells, int size) {
    int[] starts = new int[size];
    int[] ends = new int[size];
    byte[] kinds = new byte[size];
    for (int row = 0; row < size; row++) {
      starts[row] = cells.start(row);
      ends[row] = cells.end(row);
      kinds[row] =
          cells.kind(row) > Cells.NULL && isNull(cells.buffer(), starts[row], ends[row])
              ? Cells.NULL
              : cells.kind(row);
    }
    return new Cells(cells.buffer(), starts, ends, kinds);
  }

  private boolean isNull(byte[] bytes, int start, int end) {
    for (byte[] spelling : encoded) {
      if (Arrays.equals(spelling, 0, spelling.length, bytes, start, end)) {
        return true;
      }
    }
    return false;
  }
}
