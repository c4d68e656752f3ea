package dev.landfall.spark;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.spark.HashPartitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.PartitionPruningRDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.serializer.JavaSerializer;
import org.jspecify.annotations.Nullable;
import scala.runtime.AbstractFunction1;

/**
 * Landfall's {@code Engine}, which calls these methods by name. A round is a map stage, and its
 * slots are the partitions of the shuffle that follows. So packets lie in Spark's shuffle files,
 * and Spark makes lost ones again.
 */
public final class SparkEngine {
  /** A JVM can have only one context, so each starts after the one before has stopped. */
  private static final Executor STARTER =
      Executors.newSingleThreadExecutor(
          work -> {
            Thread thread = new Thread(work, "landfall-spark");
            thread.setDaemon(true);
            return thread;
          });

  private final Map<String, String> settings;
  private final Map<Long, JavaPairRDD<Integer, byte[]>> rounds = new ConcurrentHashMap<>();
  private @Nullable CompletableFuture<JavaSparkContext> context;

  /** Starts nothing. {@code landfall} has Landfall's classes. */
  public SparkEngine(Map<String, String> settings, ClassLoader landfall) {
    Contexts.checkMaster(settings);
    this.settings = settings;
    Isolation.use(landfall);
  }

  public Future<Integer> cores() {
    return context().thenApply(JavaSparkContext::defaultParallelism);
  }

  public boolean isWorking() {
    JavaSparkContext spark = running();
    return spark != null
        && Arrays.stream(spark.sc().statusTracker().getExecutorInfos())
            .anyMatch(executor -> executor.numRunningTasks() > 0);
  }

  public Future<List<byte[]>> start(
      long round, byte[] envelope, List<byte[]> shares, List<long[]> inputs, int slots) {
    JavaSparkContext spark = running();
    if (spark == null) {
      throw stopped();
    }
    // Each partition holds the task's share, and then an iterator for each input.
    JavaRDD<Iterator<byte[]>> tasks =
        spark.parallelize(shares, shares.size()).mapPartitions(share -> List.of(share).iterator());
    for (long[] input : inputs) {
      tasks = tasks.zipPartitions(slots(input[0], (int) input[1], shares.size()), SparkEngine::and);
    }
    JavaPairRDD<Integer, byte[]> sent =
        tasks.mapPartitionsToPair(new Relay(envelope)).partitionBy(new HashPartitioner(slots));
    // By default, a stream keeps its last hundred objects alive, and a packet can be megabytes.
    ((ShuffledRDD<?, ?, ?>) sent.rdd())
        .setSerializer(
            new JavaSerializer(
                new SparkConf(false).set("spark.serializer.objectStreamReset", "1")));
    rounds.put(round, sent);
    spark.sc().setInterruptOnCancel(true);
    // Each table has a thread, and so gets a pool: a large load does not hold up the small ones.
    spark.setLocalProperty("spark.scheduler.pool", Thread.currentThread().getName());
    return new Reports(slots(round, slots - 1, 1).collectAsync());
  }

  public void release(long round) {
    JavaPairRDD<Integer, byte[]> sent = rounds.remove(round);
    if (sent != null && !sent.context().isStopped()) {
      int shuffle = ((ShuffleDependency<?, ?, ?>) sent.rdd().dependencies().head()).shuffleId();
      sent.context()
          .cleaner()
          .toList()
          .foreach(
              cleaner -> {
                cleaner.doCleanupShuffle(shuffle, false);
                return true;
              });
    }
  }

  /** Does not wait for a start that is under way, since a master may take minutes to answer. */
  public synchronized void close() {
    if (context != null) {
      // Runs here if Spark has started, and else on the starting thread, before any later start.
      var unused = context.thenAccept(JavaSparkContext::stop);
      context = null;
    }
  }

  private JavaRDD<byte[]> slots(long round, int first, int count) {
    JavaPairRDD<Integer, byte[]> sent = rounds.get(round);
    if (sent == null) {
      throw stopped();
    }
    JavaRDD<byte[]> all = sent.values();
    return JavaRDD.fromRDD(
        PartitionPruningRDD.create(all.rdd(), new Range(first, count)), all.classTag());
  }

  private static final class Range extends AbstractFunction1<Object, Object>
      implements Serializable {
    private final int first;
    private final int count;

    Range(int first, int count) {
      this.first = first;
      this.count = count;
    }

    @Override
    public Object apply(Object slot) {
      return (int) slot >= first && (int) slot < first + count;
    }
  }

  private static Iterator<Iterator<byte[]>> and(
      Iterator<Iterator<byte[]>> earlier, Iterator<byte[]> input) {
    List<Iterator<byte[]>> all = new ArrayList<>();
    earlier.forEachRemaining(all::add);
    all.add(input);
    return all.iterator();
  }

  /** Started when first needed, and again if the cluster has ended it. */
  private synchronized CompletableFuture<JavaSparkContext> context() {
    if (context == null || (context.isDone() && running() == null)) {
      rounds.clear();
      context = CompletableFuture.supplyAsync(() -> Contexts.start(settings), STARTER);
    }
    return context;
  }

  private synchronized @Nullable JavaSparkContext running() {
    JavaSparkContext spark =
        context != null && context.isDone() && !context.isCompletedExceptionally()
            ? context.join()
            : null;
    return spark == null || spark.sc().isStopped() ? null : spark;
  }

  private static IllegalStateException stopped() {
    return new IllegalStateException("it stopped during the batch");
  }
}
