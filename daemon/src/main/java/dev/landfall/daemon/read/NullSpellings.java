package dev.landfall.daemon.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.landfall.daemon.format.Cells;
import dev.landfall.daemon.typing.Node;
import dev.landfall.daemon.typing.Values;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/**
 * Text that is null in string columns too: the setting {@code nulls}, or the files' own markers.
 */
final class NullSpellings {
  private final List<String> spellings;
  private final byte[][] encoded;

  /** With {@code delimitedOnly}, JSON's strings stay: that format has a null of its own. */
  private final boolean delimitedOnly;

  NullSpellings(Collection<String> spellings, boolean delimitedOnly) {
    this.spellings = List.copyOf(spellings);
    this.delimitedOnly = delimitedOnly;
    encoded = spellings.stream().map(spelling -> spelling.getBytes(UTF_8)).toArray(byte[][]::new);
  }

  Values apply(Values column, Frame frame) {
    if (spellings.isEmpty()) {
      return column;
    }
    if (column instanceof Values.Text text) {
      return new Values.Text(apply(text.cells(), frame));
    }
    if (column instanceof Values.Nodes nodes) {
      return new Values.Nodes(
          nodes.nodes().stream()
              .map(
                  node ->
                      node instanceof Node.Scalar scalar
                              && applies(scalar.kind())
                              && spellings.contains(scalar.text())
                          ? Node.Blank.NULL
                          : node)
              .toList(),
          nodes.type());
    }
    return column;
  }

  private Cells apply(Cells cells, Frame frame) {
    Cells changed = cells;
    for (int row = 0; row < frame.size; row++) {
      if (applies(cells.kind(row))
          && isNull(cells.buffer(), cells.start(row), cells.end(row))
          && !(frame.isLiteral(cells, row) && couldStandBare(cells.text(row), frame))) {
        changed = changed == cells ? cells.copy(frame.size) : changed;
        changed.setKind(row, Cells.NULL);
      }
    }
    return changed;
  }

  private boolean applies(byte kind) {
    return delimitedOnly ? kind == Cells.TEXT : kind > Cells.NULL;
  }

  /** Quotes say nothing about text that cannot be written without them. */
  private static boolean couldStandBare(String text, Frame frame) {
    return !text.isEmpty()
        && text.strip().equals(text)
        && !text.contains("\"")
        && (frame.delimiter == null || !text.contains(frame.delimiter));
  }

  private boolean isNull(byte[] bytes, int start, int end) {
    for (byte[] spelling : encoded) {
      if (spelling.length == end - start
          && Arrays.equals(spelling, 0, spelling.length, bytes, start, end)) {
        return true;
      }
    }
    return false;
  }
}
