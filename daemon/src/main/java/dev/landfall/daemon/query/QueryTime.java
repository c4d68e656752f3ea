package dev.landfall.daemon.query;

/** The point in history at which a query reads. */
public sealed interface QueryTime {
  /** The current snapshots. */
  record Now() implements QueryTime {}

  /** A tag, a snapshot id or a time. */
  record AsOf(String text) implements QueryTime {}

  /** Just before the commit that last loaded a file, named by its path below the source. */
  record BeforeFile(String path) implements QueryTime {}
}
