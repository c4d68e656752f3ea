package dev.landfall.catalog.merge;

import dev.landfall.catalog.scan.StoredFile;
import org.apache.iceberg.Table;

/**
 * Adds every row, and takes out the stored rows that stem from rows which have left another table.
 */
public record Follow(Lineages leaving) implements Mode {
  @Override
  public Plan plan(Stage stage, Stored stored) {
    Table table = stage.table;
    Removals removals = new Removals();
    stage
        .workshop
        .workers()
        .forEach(
            StoredFile.matching(table, leaving.filter(table.schema())),
            file -> removals.add(file, leaving.positionsIn(table, file, stored.live())));
    return Plan.addingAll(stage, removals);
  }
}
