package dev.landfall.daemon.format;

import dev.landfall.catalog.rows.Column;

/** One column of a batch, as the file has it. */
public sealed interface RawColumn permits Cells, RawColumn.Typed {
  /**
   * From a format with types of its own. Nested field names are as in the file; field ids are
   * arbitrary.
   */
  record Typed(Column values) implements RawColumn {}
}
