package dev.landfall.daemon.pipeline;

import dev.landfall.catalog.manifest.FileRecord;
import java.io.Closeable;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/**
 * Whatever keeps one table up to date. It keeps its caches between polls, and is for one thread at
 * a time.
 */
public interface Feed extends Closeable {
  /**
   * Loads all that is due, commit by commit.
   *
   * @param total gains everything that is committed, even if the poll then fails
   * @param afterCommit gets a summary of each commit alone
   * @return whether some file only needs a little more time to settle
   */
  boolean poll(Request request, Summary total, Consumer<Summary> afterCommit);

  /** How long the last listing took. */
  Duration listingTime();

  /** The files that need attention, as of the last poll. */
  List<FileRecord> troubled();

  @Override
  void close();
}
