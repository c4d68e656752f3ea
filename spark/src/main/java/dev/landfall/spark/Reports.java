package dev.landfall.spark;

import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The result of a job, whose failure is told by its root cause and not by Spark's pages of stack
 * traces.
 */
record Reports(Future<List<byte[]>> job) implements Future<List<byte[]>> {
  @Override
  public List<byte[]> get() throws InterruptedException, ExecutionException {
    try {
      return job.get();
    } catch (ExecutionException e) {
      throw brief(e);
    }
  }

  @Override
  public List<byte[]> get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    try {
      return job.get(timeout, unit);
    } catch (ExecutionException e) {
      throw brief(e);
    }
  }

  @Override
  public boolean cancel(boolean interrupt) {
    return job.cancel(interrupt);
  }

  @Override
  public boolean isCancelled() {
    return job.isCancelled();
  }

  @Override
  public boolean isDone() {
    return job.isDone();
  }

  private static ExecutionException brief(ExecutionException failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String text =
        root instanceof Error || root.getMessage() == null ? root.toString() : root.getMessage();
    return new ExecutionException(
        new IllegalStateException(text.lines().findFirst().orElse(text), failure));
  }
}
