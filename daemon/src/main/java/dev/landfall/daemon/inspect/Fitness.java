package dev.landfall.daemon.inspect;

import dev.landfall.daemon.config.TableConfig;
import dev.landfall.daemon.derive.Follower;
import dev.landfall.daemon.load.Shapes;
import dev.landfall.daemon.pipeline.Lakehouse;
import dev.landfall.daemon.read.RowReader;
import dev.landfall.daemon.source.open.Sources;
import java.nio.file.Path;

/** Finds what is wrong with a table's settings beyond what their text shows, and loads nothing. */
public final class Fitness {
  private Fitness() {}

  /**
   * Throws {@link UsageException} for SQL that does not parse, a wrong source option, or settings
   * that the stored rows rule out.
   */
  public static void check(Lakehouse lakehouse, TableConfig table) {
    new RowReader(table, Path.of(System.getProperty("java.io.tmpdir"))).close();
    if (table.isDerived()) {
      Follower.check(table);
      lakehouse.read(table, state -> {});
      return;
    }
    Sources.open(table.source()).close();
    lakehouse.read(
        table,
        state -> {
          Shapes.checkFits(table, state);
          Shapes.rules(table, state);
        });
  }
}
