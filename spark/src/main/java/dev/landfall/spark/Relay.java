package dev.landfall.spark;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.PairFlatMapFunction;
import org.apache.spark.util.TaskCompletionListener;
import scala.Tuple2;

/** On an executor, runs one of Landfall's tasks and hands its packets to the shuffle. */
final class Relay implements PairFlatMapFunction<Iterator<Iterator<byte[]>>, Integer, byte[]> {
  private static final String TASK_RUN = "dev.landfall.catalog.cluster.TaskRun";

  private final byte[] envelope;

  Relay(byte[] envelope) {
    this.envelope = envelope;
  }

  /** Takes the task's share, and then its inputs. */
  @Override
  public Iterator<Tuple2<Integer, byte[]>> call(Iterator<Iterator<byte[]>> partition) {
    ClassLoader spark = Thread.currentThread().getContextClassLoader();
    byte[] share = partition.next().next();
    List<Iterator<byte[]>> inputs = new ArrayList<>();
    partition.forEachRemaining(input -> inputs.add(within(spark, input, packet -> packet)));
    Iterator<Map.Entry<Integer, byte[]>> run =
        within(Isolation.landfall(), () -> open(share, inputs));
    TaskContext.get()
        .addTaskCompletionListener(
            (TaskCompletionListener)
                task -> {
                  try {
                    ((Closeable) run).close();
                  } catch (IOException e) {
                    throw new UncheckedIOException(e);
                  }
                });
    return within(
        Isolation.landfall(), run, packet -> new Tuple2<>(packet.getKey(), packet.getValue()));
  }

  @SuppressWarnings("unchecked") // As TaskRun declares itself.
  private Iterator<Map.Entry<Integer, byte[]>> open(byte[] share, List<Iterator<byte[]>> inputs) {
    Runtime runtime = Runtime.getRuntime();
    int cores = SparkEnv.get().conf().getInt("spark.executor.cores", runtime.availableProcessors());
    try {
      return (Iterator<Map.Entry<Integer, byte[]>>)
          Isolation.landfall()
              .loadClass(TASK_RUN)
              .getConstructor(
                  byte[].class, int.class, byte[].class, List.class, Path.class, long.class)
              .newInstance(
                  envelope,
                  TaskContext.getPartitionId(),
                  share,
                  inputs,
                  Isolation.scratch(),
                  runtime.maxMemory() / cores);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          "an executor cannot start Landfall: " + Objects.requireNonNullElse(e.getCause(), e));
    }
  }

  /** Libraries on both sides find their parts through the thread's class loader. */
  private static <T> T within(ClassLoader loader, Supplier<T> work) {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      return work.get();
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  private static <A, B> Iterator<B> within(
      ClassLoader loader, Iterator<A> items, Function<A, B> convert) {
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return within(loader, items::hasNext);
      }

      @Override
      public B next() {
        return convert.apply(within(loader, items::next));
      }
    };
  }
}
