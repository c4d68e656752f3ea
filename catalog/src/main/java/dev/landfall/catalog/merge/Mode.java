package dev.landfall.catalog.merge;

/** One way in which incoming rows change a table. */
public interface Mode {
  /** Decides what the staged rows do. It may read the table, but writes nothing to it. */
  Plan plan(Stage stage, Stored stored);
}
