package dev.landfall.catalog.cluster;

import java.io.Closeable;
import java.util.List;
import java.util.concurrent.Future;

/**
 * What runs the rounds. Only the JDK's types cross this interface, so that an engine and Landfall
 * can each have their own versions of libraries. Thread-safe.
 *
 * <p>An engine may run a task any number of times, also after its round has ended. A reader of a
 * slot sees the packets of exactly one run of each task.
 */
public interface ClusterBackend extends Closeable {
  /**
   * Starts the engine unless it runs, which may take long, and gives how many tasks can run at
   * once.
   */
  Future<Integer> cores();

  /** Whether any task is running. */
  boolean isWorking();

  /**
   * Starts one {@link TaskRun} for each share. The future gives the packets that they sent to the
   * last slot; cancelling it ends the tasks.
   *
   * @param round a number of the caller's, never used before
   * @param inputs pairs of an earlier round and a slot of it; task {@code i} reads that slot plus
   *     {@code i}
   */
  Future<List<byte[]>> start(
      long round, byte[] envelope, List<byte[]> shares, List<long[]> inputs, int slots);

  /** No later round will read this one's packets. */
  void release(long round);

  @Override
  void close();
}
